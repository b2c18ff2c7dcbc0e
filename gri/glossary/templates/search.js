// Accents and vowel points are optional in a search. Indic vowel signs are letters, and stay.
const OPTIONAL = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u200b-\u200f]/g;
const APOSTROPHES = /[’‘´`ʼʻʽꞌ]/g;
const PUNCTUATION = /[\p{P}\s]+/gu;
const SAME = { "ı": "i", "ک": "ك", "ی": "ي", "ς": "σ" };
const LOOKALIKE = new RegExp(`[${Object.keys(SAME).join("")}]`, "g");
const MOST_SHOWN = 100;
const MOST_NEAR = 10;
const spelt = (text) => text.replace(APOSTROPHES, "'").normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
const fold = (text) =>
  spelt(text).normalize("NFD").replace(OPTIONAL, "").replace(LOOKALIKE, (letter) => SAME[letter])
    .replaceAll("'", "").replace(PUNCTUATION, " ").trim();

const [form, list, notice, partial] = ["search", "found", "nothing", "partial"].map((id) => document.getElementById(id));
// A lower rank is better.
const FIELDS = [
  { selector: ".headword", side: "source", rank: 0 },
  { selector: ".translation", side: "target", rank: 0 },
  { selector: ".senses bdi:not(.translation)", side: "target", rank: 1 },
  { selector: ".forms bdi", side: "source", rank: 2 },
  { selector: ".alternatives bdi", side: "target", rank: 3 },
];
const termOf = (text, field) => ({ ...field, text, spelt: spelt(text), folded: fold(text) });
const entries = [...document.querySelectorAll("#entries article")].map((article) => ({
  article,
  score: Number(article.dataset.score),
  isGuessed: article.classList.contains("guessed"),
  terms: [
    ...FIELDS.flatMap((field) => [...article.querySelectorAll(field.selector)].map((each) => termOf(each.textContent, field))),
    ...article.dataset.forms.split(";").map((text) => termOf(text, { side: "target", rank: 2 })),
  ].filter((term) => term.text),
}));

// The whole word, and then its beginning or its inside. In each, what a person gave comes first.
function distance(entry, term, query) {
  const at = query.folded ? term.folded.indexOf(query.folded) : term.spelt.indexOf(query.spelt);
  if (at < 0) return Infinity;
  const kind = term.folded === query.folded ? 0 : at ? 2 : 1;
  const guessed = term.rank === 3 ? 2 : Number(entry.isGuessed);
  return 100 * kind + 20 * guessed + 5 * (term.spelt !== query.spelt) + term.rank;
}

// Levenshtein's, if it is small for so long a word.
function edits(entry, { folded, rank }, query) {
  const most = query.folded.length > 5 ? 2 : query.folded.length > 2 ? 1 : 0;
  if (rank === 3 || Math.abs(folded.length - query.folded.length) > most) return Infinity;
  let row = Array.from({ length: folded.length + 1 }, (_, n) => n);
  for (const letter of query.folded.split("")) {
    const next = [row[0] + 1];
    for (let n = 1; n < row.length; n++) {
      next.push(Math.min(next[n - 1] + 1, row[n] + 1, row[n - 1] + (folded[n - 1] !== letter)));
    }
    row = next;
  }
  return row.at(-1) > most ? Infinity : 2 * row.at(-1) + entry.isGuessed;
}

function matches(query, side, measure) {
  const found = [];
  for (const entry of entries) {
    let best = { distance: Infinity };
    for (const term of entry.terms) {
      const its = side === "both" || side === term.side ? measure(entry, term, query) : Infinity;
      if (its < best.distance) best = { ...entry, term, distance: its };
    }
    if (best.term) found.push(best);
  }
  return found.sort((one, other) => one.distance - other.distance || other.score - one.score);
}

// A copy, so that the whole dictionary is always there to print.
function shown({ article, term }) {
  const copy = article.cloneNode(true);
  copy.removeAttribute("id");
  const found = term?.selector && [...copy.querySelectorAll(term.selector)].find((each) => each.textContent === term.text);
  found?.replaceChildren?.(Object.assign(document.createElement("mark"), { textContent: term.text }));
  return copy;
}

function show(found, count, message = "") {
  document.body.classList.toggle("searching", found !== null);
  list.replaceChildren(...(found ?? []).map(shown));
  form.elements.count.value = `${count} of ${entries.length} entries`;
  notice.textContent = message;
  notice.hidden = !message;
  scrollTo(0, 0);
}

function search() {
  const query = termOf(form.elements.query.value);
  const side = form.elements.side.value;
  if (!query.spelt) return show(null, entries.length);
  const found = matches(query, side, distance);
  if (found.length) return show(found.slice(0, MOST_SHOWN), found.length);
  const near = matches(query, side, edits).slice(0, MOST_NEAR);
  const sentences = ["No entry has that word.", partial?.textContent, near.length && "These are spelt much like it:"];
  show(near, 0, sentences.filter(Boolean).join(" "));
}

// An entry's address is #=headword, and a search's is #query=word&side=source.
function follow() {
  const address = location.hash.slice(1);
  const entry = entries.find(({ article }) => article.id === address);
  const keys = new URLSearchParams(address);
  form.elements.query.value = entry ? entry.terms[0].text : keys.get("query") ?? "";
  form.elements.side.value = ["source", "target"].includes(keys.get("side")) ? keys.get("side") : "both";
  if (entry) show([entry], 1);
  else search();
}

form.addEventListener("input", () => {
  history.replaceState(null, "", `#${new URLSearchParams(new FormData(form))}`);
  search();
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", follow);
form.hidden = false;
if (!location.hash) form.elements.query.focus();
follow();
