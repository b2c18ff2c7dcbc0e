const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/[’ʼ]/g, "'");
const form = document.getElementById("search");
const rows = [...document.querySelectorAll("#words tbody tr")];
const texts = rows.map((row) => fold([...row.cells].map((cell) => cell.textContent).join(" ")));

function filter() {
  const terms = fold(form.elements.query.value).split(/\s+/);
  const verdict = form.elements.verdict.value;
  let shown = 0;
  rows.forEach((row, n) => {
    const has = row.dataset.verdict;
    const wrong = has !== "right" && has !== "not covered";
    const wanted = verdict === "all" || verdict === has || (verdict === "errors" && wrong);
    row.hidden = !(wanted && terms.every((term) => texts[n].includes(term)));
    shown += !row.hidden;
  });
  form.elements.count.value = `${shown} of ${rows.length} words`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
filter();
