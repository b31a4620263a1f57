package search

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// What a match is worth, beside 1 for a term that is the word itself.
const (
	prefixWorth = 0.4 // times the square of the share of the term that was typed
	typoWorth   = 0.5
	// singularWorth is for a term that is the word less a final s. It is too
	// little for a kind in the singular to outrank the plural in a name.
	singularWorth = 0.15
	optionalWorth = 0.05
	// wordsWorth scales the mean score of a query's words, which is added to
	// the score of the query as one word.
	wordsWorth      = 0.25
	deprecatedWorth = 0.8
)

const (
	minTypoLength       = 3
	minTypoPrefixLength = 5 // shorter words are one typo from too many prefixes
	minPluralLength     = 5
	maxWords            = 32
)

// optionalWords add little to a score, and an operator need not have them: nearly
// every listing could.
var optionalWords = []string{"a", "an", "and", "for", "k8s", "kubernetes", "of", "on", "operator", "operators", "the", "with"}

// scores returns each operator's score for text, 0 where it does not match.
// An operator matches by the text as one word, or by every word of it.
func (x *Index) scores(text string) []float32 {
	scores := make([]float32, len(x.operators))
	typed := words(withoutVersions(text))
	if len(typed) == 0 {
		return scores
	}
	list := queryWords(typed)
	x.match(scores, joined(typed), len(list) == 1)
	if len(list) == 1 {
		return scores
	}

	isOptional := func(word string) bool { return slices.Contains(optionalWords, word) }
	allOptional := !slices.ContainsFunc(list, func(word string) bool { return !isOptional(word) })
	sums, best, lacking := make([]float32, len(scores)), make([]float32, len(scores)), make([]bool, len(scores))
	for _, word := range list {
		clear(best)
		x.match(best, word, true)
		required := allOptional || !isOptional(word)
		for id, score := range best {
			switch {
			case !required:
				sums[id] += optionalWorth * score
			case score == 0:
				lacking[id] = true
			default:
				sums[id] += score
			}
		}
	}
	for id, sum := range sums {
		if !lacking[id] {
			scores[id] += wordsWorth * sum / float32(len(list))
		}
	}
	return scores
}

func queryWords(typed []string) []string {
	var list []string
	for _, word := range typed {
		if isUnspaced(word) {
			all := pairs(word)
			list = append(list, all[:max(1, len(all)-1)]...)
		} else {
			list = append(list, lower(word))
		}
	}
	return list[:min(len(list), maxWords)]
}

// match raises best to each operator's score for one word. A word that starts
// some term is taken as meant, and not corrected; but a stranger who publishes
// a misspelling does not hide the curated operator behind it.
func (x *Index) match(best []float32, word string, typoInPrefix bool) {
	everyone := uint32(len(best))
	first := x.credit(best, x.dictionary.narrow(x.dictionary.all(), word), 1, everyone)
	length := utf8.RuneCountInString(word)
	if singular, plural := strings.CutSuffix(word, "s"); plural && length >= minPluralLength {
		x.credit(best, x.dictionary.exact(x.dictionary.narrow(x.dictionary.all(), singular)), singularWorth, everyone)
	}
	if first < x.curated || length < minTypoLength {
		return
	}
	below := x.curated
	if first == gone {
		below = everyone
	}
	for _, s := range x.dictionary.corrections(word) {
		if !typoInPrefix || length < minTypoPrefixLength {
			s = x.dictionary.exact(s)
		}
		x.credit(best, s, typoWorth, below)
	}
}

// exact returns the term of s that is the prefix itself, if there is one.
func (d *dictionary) exact(s span) span {
	if s.empty() || len(d.terms[s.lo]) != s.depth {
		return span{}
	}
	return span{lo: s.lo, hi: s.lo + 1, depth: s.depth}
}

// credit raises best, for the ids under below, by the terms of s. It returns
// the lowest id that has one of the terms, or gone.
func (x *Index) credit(best []float32, s span, worth float32, below uint32) uint32 {
	first := gone
	for term := s.lo; term < s.hi; term++ {
		factor := worth
		if length := len(x.dictionary.terms[term]); length > s.depth {
			share := float32(s.depth) / float32(length)
			factor *= prefixWorth * share * share
		}
		for _, p := range x.dictionary.postingsOf(term) {
			first = min(first, p.id)
			if score := factor * float32(p.weight); p.id < below && score > best[p.id] {
				best[p.id] = score
			}
		}
	}
	return first
}
