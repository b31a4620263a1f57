// Search for a static export. It ranks the hub's index by the hub's rules, and
// arranges the cards and facets that the hub's templates rendered.

const maxWords = 32;
const unspaced = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー";
const wordPattern = new RegExp(`[${unspaced}]+|(?:(?![${unspaced}])[\\p{L}\\p{Nd}\\p{M}])+`, "gu");
const isUnspaced = new RegExp(`^[${unspaced}]`, "u");

function wordsOf(text) {
  const plain = text.replace(/([^\s/]\/[^\s/:@]+)[:@][^\s/]+(\s|$)/g, "$1$2") // an image's tag or digest
    .replace(/\/v\d+((alpha|beta)\d+)?\b/g, "") // an API's version
    .normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return plain.toLowerCase().replaceAll("ς", "σ").match(wordPattern) ?? [];
}

function pairsOf(word) {
  const letters = [...word];
  return letters.length < 2 ? letters : letters.slice(1).map((letter, i) => letters[i] + letter);
}

// correctedLength is the length of the longest start of term that is one typo from word, or 0.
function correctedLength(word, term) {
  let same = 0;
  while (same < word.length && word[same] === term[same]) same++;
  if (same === word.length) return Math.min(term.length, same + 1);
  const rest = word.slice(same + 1);
  if (term.startsWith(word.slice(same), same + 1)) return word.length + 1;
  if (term.length > same && term.startsWith(rest, same + 1)) return word.length;
  if (rest && term.startsWith(rest[0] + word[same] + rest.slice(1), same)) return word.length;
  return term.startsWith(rest, same) ? word.length - 1 : 0;
}

class Index {
  constructor({ operators, rules }) {
    Object.assign(this, { operators, rules, postings: new Map() });
    operators.forEach((operator, id) => {
      for (const [term, weight] of Object.entries(operator.terms)) {
        if (!this.postings.has(term)) this.postings.set(term, []);
        this.postings.get(term).push([id, weight]);
      }
    });
  }

  // match scores one word. It is corrected only for those whom no better-placed operator's term shields.
  match(word, typoInPrefix) {
    const { rules, operators } = this;
    const best = operators.map(() => 0);
    const credit = (term, depth, worth, curatedOnly) => {
      const factor = worth * (term.length > depth ? rules.prefixWorth * (depth / term.length) ** 2 : 1);
      for (const [id, weight] of this.postings.get(term)) {
        if (!curatedOnly || operators[id].curated) best[id] = Math.max(best[id], factor * weight);
      }
    };
    for (const term of this.postings.keys()) {
      if (term.startsWith(word)) credit(term, word.length, 1, false);
    }
    const first = best.findIndex((score) => score > 0);
    const length = [...word].length;
    const singular = word.slice(0, -1);
    if (word.endsWith("s") && length >= rules.minPluralLength && this.postings.has(singular)) credit(singular, singular.length, rules.singularWorth, false);
    if (operators[first]?.curated || length < rules.minTypoLength) return best;
    const prefixes = typoInPrefix && length >= rules.minTypoPrefixLength;
    for (const term of this.postings.keys()) {
      const depth = correctedLength(word, term);
      if (depth === term.length || (depth > 0 && prefixes)) credit(term, depth, rules.typoWorth, first >= 0);
    }
    return best;
  }

  scores(text) {
    const typed = wordsOf(text);
    if (typed.length === 0) return this.operators.map(() => (text ? 0 : 1));
    const words = typed.flatMap((word) => (isUnspaced.test(word) ? pairsOf(word) : word)).slice(0, maxWords);
    const whole = this.match(typed.join(""), words.length === 1);
    if (words.length === 1) return whole;
    const optional = words.map((word) => this.rules.optionalWords.includes(word));
    if (!optional.includes(false)) optional.fill(false);
    const each = words.map((word) => this.match(word, true));
    return whole.map((score, id) => {
      if (each.some((best, i) => best[id] === 0 && !optional[i])) return score;
      return score + this.rules.wordsWorth * each.reduce((sum, best, i) => sum + best[id] * (optional[i] ? this.rules.optionalWorth : 1), 0) / words.length;
    });
  }

  // find returns the operators that match text, in order.
  find(text, sort) {
    const scores = this.scores(text);
    const found = this.operators.map((operator, id) => {
      let score = scores[id];
      if (operator.deprecated) score *= this.rules.deprecatedWorth;
      else if (operator.slug === text.toLowerCase()) score *= 2;
      return { operator, score: Math.fround(score) };
    }).filter(({ score }) => score > 0);
    if (sort === "name" || sort === "updated") found.sort((a, b) => a.operator.places[sort] - b.operator.places[sort]);
    else if (text) found.sort((a, b) => !a.operator.curated - !b.operator.curated || b.score - a.score);
    return found.map(({ operator }) => operator);
  }
}

const holds = (values, value) => (values ?? []).some((v) => v.toLowerCase() === value.toLowerCase());

function link(anchor, params, change) {
  const next = new URLSearchParams(params);
  next.delete("offset");
  change(next);
  anchor.href = `?${next}`;
}

function markCurrent(anchor, current) {
  if (current) anchor.setAttribute("aria-current", "true");
  else anchor.removeAttribute("aria-current");
}

const orderedFacets = ["capability", "kubeVersion"];

function sortByCount(list) {
  const count = (item) => item.querySelector("span").textContent;
  const value = (item) => item.firstElementChild.dataset.value;
  list.append(...[...list.children].sort((a, b) => count(b) - count(a) || (value(a) < value(b) ? -1 : 1)));
}

function arrangeFacets(results, params, passing) {
  for (const group of results.querySelectorAll("[data-facet]")) {
    const { facet } = group.dataset;
    const among = passing(facet);
    for (const anchor of group.querySelectorAll("[data-value]")) {
      const { value } = anchor.dataset;
      const selected = holds(params.getAll(facet), value);
      const count = among.filter((operator) => holds(operator.facets[facet], value)).length;
      anchor.querySelector("span").textContent = count;
      markCurrent(anchor, selected);
      link(anchor, params, (next) => (selected ? next.delete(facet, value) : next.append(facet, value)));
      group.open ||= selected;
      if (count === 0 && !selected) anchor.parentElement.remove();
    }
    if (!group.querySelector("[data-value]")) group.remove();
    else if (!orderedFacets.includes(facet)) sortByCount(group.querySelector("ul"));
  }
}

// load returns a function from a query's parameters to its results.
export async function load(address) {
  const { index: data, facets, pageSize, html } = await (await fetch(address)).json();
  const index = new Index(data);
  const all = new DOMParser().parseFromString(html, "text/html").querySelector(".results");
  const cards = new Map([...all.querySelectorAll(".card")].map((card) => [card.dataset.slug, card]));
  all.querySelector(".cards").replaceChildren();

  return (params) => {
    const sort = params.get("sort") ?? "relevance";
    const matches = index.find((params.get("q") ?? "").trim(), sort);
    const passing = (except) => matches.filter((operator) => facets.every((facet) =>
      facet === except || !params.get(facet) || params.getAll(facet).some((value) => holds(operator.facets[facet], value))));
    const found = passing();
    const offset = Math.max(Number(params.get("offset")) || 0, 0);

    const results = all.cloneNode(true);
    arrangeFacets(results, params, passing);
    results.querySelector("[data-total]").textContent = `${found.length} operator${found.length === 1 ? "" : "s"}`;
    results.querySelector(".cards").append(...found.slice(offset, offset + pageSize).map(({ slug }) => cards.get(slug).cloneNode(true)));
    results.querySelector(".empty").hidden = found.length > 0;
    for (const anchor of results.querySelectorAll("[data-sort]")) {
      markCurrent(anchor, anchor.dataset.sort === sort);
      link(anchor, params, (next) => next.set("sort", anchor.dataset.sort));
    }
    for (const [rel, to, shown] of [["prev", Math.max(offset - pageSize, 0), offset > 0], ["next", offset + pageSize, offset + pageSize < found.length]]) {
      const anchor = results.querySelector(`[rel="${rel}"]`);
      anchor.hidden = !shown;
      link(anchor, params, (next) => next.set("offset", to));
    }
    return results;
  };
}
