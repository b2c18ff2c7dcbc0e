// Accents and vowel points are optional in a search. Indic vowel signs are letters, and stay.
const OPTIONAL = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u200b-\u200f]/g;
const APOSTROPHES = /[’‘´`ʼʻʽꞌ]/g;
const SAME = { "ı": "i", "ک": "ك", "ی": "ي", "ς": "σ" };
const LOOKALIKE = new RegExp(`[${Object.keys(SAME).join("")}]`, "g");
const spelt = (text) => text.replace(APOSTROPHES, "'").normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
const fold = (text) =>
  spelt(text).normalize("NFD").replace(OPTIONAL, "").replace(LOOKALIKE, (letter) => SAME[letter]);

const form = document.getElementById("search");
const list = document.getElementById("entries");
const FIELDS = [
  { selector: ".headword", side: "source", secondary: 0 },
  { selector: ".translation", side: "target", secondary: 0 },
  { selector: ".forms bdi", side: "source", secondary: 1 },
  { selector: ".alternatives bdi", side: "target", secondary: 1 },
];
const entries = [...list.children].map((article) => ({
  article,
  terms: FIELDS.flatMap((field) =>
    [...article.querySelectorAll(field.selector)].map((element) => {
      const text = element.textContent;
      return { ...field, element, text, spelt: spelt(text), folded: fold(text) };
    }),
  ),
}));
let marked = [];

// Lower is better: the word as typed, then in any spelling, then its beginning, then its inside.
function distance(term, query) {
  const at = term.folded.indexOf(query.folded);
  if (at < 0) return Infinity;
  const kind = term.spelt === query.spelt ? 0 : term.folded === query.folded ? 1 : at ? 3 : 2;
  return 2 * kind + term.secondary;
}

function matches(query, side) {
  const found = [];
  for (const { article, terms } of entries) {
    let best = { distance: Infinity };
    for (const term of terms) {
      const its = side === "both" || side === term.side ? distance(term, query) : Infinity;
      if (its < best.distance) best = { article, term, distance: its };
    }
    if (best.term) found.push(best);
  }
  return found.sort((one, other) => one.distance - other.distance);
}

function mark(terms) {
  for (const { element, text } of marked) element.textContent = text;
  for (const { element, text } of terms) {
    element.replaceChildren(Object.assign(document.createElement("mark"), { textContent: text }));
  }
  marked = terms;
}

function search() {
  const typed = form.elements.query.value;
  const query = { spelt: spelt(typed), folded: fold(typed) };
  const found = query.folded ? matches(query, form.elements.side.value) : entries;
  mark(found.map((each) => each.term).filter(Boolean));
  const shown = document.createDocumentFragment();
  for (const { article } of found) shown.append(article);
  list.replaceChildren(shown);
  form.elements.count.value = `${found.length} of ${entries.length} entries`;
}

form.addEventListener("input", () => {
  search();
  scrollTo(0, 0);
});
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
form.elements.query.focus();
search();
