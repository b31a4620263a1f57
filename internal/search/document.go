package search

import (
	"slices"

	"example.com/hubd/internal/model"
)

// A field is a place where a term can occur.
type field struct {
	// whole is the weight of a value as a whole. A term gets the highest, and
	// no sum of word weights makes up the step from one kind of name to the next.
	whole uint16
	// word is the weight of a word in a value. A term gets it once for each
	// field, so that repeating a word gains nothing.
	word uint16
	// prose is not searched for neighbours written as one word.
	prose bool
}

var (
	nameField        = field{whole: 1400, word: 64}
	displayNameField = field{whole: 900, word: 40}
	kindField        = field{whole: 700, word: 8}
	groupField       = field{whole: 60, word: 14}
	imageField       = field{whole: 20, word: 6, prose: true}
	keywordField     = field{word: 24}
	providerField    = field{word: 20}
	descriptionField = field{word: 12, prose: true}
)

// termsOf returns the terms by which op is found, with their weights.
func termsOf(op *model.Operator) map[string]uint16 {
	names, displayNames := []string{op.Name, op.Slug}, []string{op.DisplayName}
	providers, descriptions := []string{op.Provider}, []string{op.Summary}
	keywords := slices.Clone(op.Categories)
	var kinds, groups, images []string
	for _, pkg := range op.Packages {
		profile := &pkg.Profile
		names = append(names, pkg.Name)
		displayNames = append(displayNames, profile.DisplayName)
		providers = append(providers, profile.Provider)
		descriptions = append(descriptions, profile.Description)
		keywords = append(keywords, profile.Keywords...)
		for _, crd := range profile.CRDs {
			kinds, groups = append(kinds, crd.Kind), append(groups, crd.Group)
		}
		for _, image := range profile.Images {
			images = append(images, withoutImageVersions(image))
		}
	}

	found := make(occurrences, 64)
	found.add(&nameField, names)
	found.add(&displayNameField, displayNames)
	found.add(&kindField, kinds)
	found.add(&groupField, groups)
	found.add(&imageField, images)
	found.add(&keywordField, keywords)
	found.add(&providerField, providers)
	found.add(&descriptionField, descriptions)

	terms := make(map[string]uint16, len(found))
	for term, o := range found {
		terms[term] = o.whole + o.words
	}
	return terms
}

// sameText reports whether a and b have the same terms. Summaries of packages
// never change, so their addresses tell.
func sameText(a, b *model.Operator) bool {
	return a.Slug == b.Slug && a.Name == b.Name && a.DisplayName == b.DisplayName && a.Summary == b.Summary &&
		a.Provider == b.Provider && slices.Equal(a.Categories, b.Categories) && slices.Equal(a.Packages, b.Packages)
}

type occurrences map[string]occurrence

type occurrence struct {
	whole, words uint16
	counted      *field // the last field that added to words
}

func (found occurrences) add(f *field, values []string) {
	slices.Sort(values)
	for _, value := range slices.Compact(values) {
		list := words(value)
		if f.whole > 0 || !f.prose {
			found.note(f, joined(list), f.whole)
		}
		var parts []string
		for _, word := range list {
			if isUnspaced(word) {
				for _, pair := range pairs(word) {
					found.note(f, pair, 0)
				}
				continue
			}
			found.note(f, lower(word), 0)
			parts = append(parts, humps(word)...)
		}
		for i, part := range parts {
			found.note(f, lower(part), 0)
			if i > 0 && !f.prose {
				found.note(f, joined(parts[i-1:i+1]), 0)
			}
		}
	}
}

func (found occurrences) note(f *field, term string, whole uint16) {
	if term == "" {
		return
	}
	o := found[term]
	o.whole = max(o.whole, whole)
	if o.counted != f {
		o.words, o.counted = o.words+f.word, f
	}
	found[term] = o
	found.note(f, shortNames[term], whole)
}

// shortNames are what people type for a longer word, and mean in full.
var shortNames = map[string]string{"postgresql": "postgres", "mongodb": "mongo", "opentelemetry": "otel"}
