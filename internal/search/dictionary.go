package search

import (
	"iter"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// A dictionary holds every term in order, so that the terms with a common
// prefix lie side by side, as they would below one node of a trie.
type dictionary struct {
	terms    []string
	ends     []int // for each term, where its postings end
	postings []posting
}

// A posting says that an operator has a term.
type posting struct {
	id     uint32
	weight uint16
}

// gone stands for the id of an operator whose postings are not carried over.
const gone = ^uint32(0)

// merged returns a dictionary with the postings of d, each under the id that
// renumbered gives it, and those of added.
func (d *dictionary) merged(renumbered []uint32, added map[string][]posting) *dictionary {
	size := len(d.postings)
	for _, postings := range added {
		size += len(postings)
	}
	next := &dictionary{
		terms:    make([]string, 0, len(d.terms)+len(added)),
		ends:     make([]int, 0, len(d.terms)+len(added)),
		postings: make([]posting, 0, size),
	}
	fresh := slices.Sorted(maps.Keys(added))
	for old := 0; old < len(d.terms) || len(fresh) > 0; {
		var term string
		start := len(next.postings)
		if len(fresh) == 0 || old < len(d.terms) && d.terms[old] <= fresh[0] {
			term = d.terms[old]
			for _, p := range d.postingsOf(old) {
				if p.id = renumbered[p.id]; p.id != gone {
					next.postings = append(next.postings, p)
				}
			}
			old++
		} else {
			term = fresh[0]
		}
		if len(fresh) > 0 && fresh[0] == term {
			next.postings = append(next.postings, added[term]...)
			fresh = fresh[1:]
		}
		if len(next.postings) > start {
			next.terms, next.ends = append(next.terms, term), append(next.ends, len(next.postings))
		}
	}
	return next
}

func (d *dictionary) postingsOf(term int) []posting {
	if term == 0 {
		return d.postings[:d.ends[0]]
	}
	return d.postings[d.ends[term-1]:d.ends[term]]
}

// A span is the terms from lo up to hi: all that share a prefix of depth bytes.
type span struct{ lo, hi, depth int }

func (s span) empty() bool { return s.lo == s.hi }

func (d *dictionary) all() span { return span{hi: len(d.terms)} }

// narrow returns the terms of s that go on with text.
func (d *dictionary) narrow(s span, text string) span {
	lo := s.lo + sort.Search(s.hi-s.lo, func(i int) bool { return d.terms[s.lo+i][s.depth:] >= text })
	if lo == s.hi || !strings.HasPrefix(d.terms[lo][s.depth:], text) {
		return span{}
	}
	size := sort.Search(s.hi-lo, func(i int) bool { return !strings.HasPrefix(d.terms[lo+i][s.depth:], text) })
	return span{lo: lo, hi: lo + size, depth: s.depth + len(text)}
}

// branches divides s by the character that comes next.
func (d *dictionary) branches(s span) iter.Seq[span] {
	return func(yield func(span) bool) {
		if !s.empty() && len(d.terms[s.lo]) == s.depth {
			s.lo++
		}
		for !s.empty() {
			next, _ := cutRune(d.terms[s.lo][s.depth:])
			branch := d.narrow(s, next)
			if !yield(branch) {
				return
			}
			s.lo = branch.hi
		}
	}
}

// corrections returns the terms that start with word, once one character of it
// is dropped, added, replaced or swapped with the next. The spans may overlap.
func (d *dictionary) corrections(word string) []span {
	var spans []span
	keep := func(s span) {
		if !s.empty() {
			spans = append(spans, s)
		}
	}
	for s := d.all(); word != "" && !s.empty(); {
		first, rest := cutRune(word)
		second, tail := cutRune(rest)
		keep(d.narrow(s, rest))
		keep(d.narrow(d.narrow(d.narrow(s, second), first), tail))
		for branch := range d.branches(s) {
			keep(d.narrow(branch, word))
			keep(d.narrow(branch, rest))
		}
		s, word = d.narrow(s, first), rest
	}
	// A letter missing at the very end needs no span: word is a prefix then.
	return spans
}

func cutRune(s string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size], s[size:]
}
