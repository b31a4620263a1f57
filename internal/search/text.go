package search

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// words splits text at everything but letters, digits and marks, and where an
// unspaced script meets another. It drops accents but keeps letter case.
func words(text string) []string {
	text = withoutAccents(text)
	var list []string
	start, previous := 0, separator
	for i, r := range text {
		class := classOf(r)
		if class == previous {
			continue
		}
		if previous != separator {
			list = append(list, text[start:i])
		}
		start, previous = i, class
	}
	if previous != separator {
		list = append(list, text[start:])
	}
	return list
}

type runeClass int

const (
	separator runeClass = iota
	spaced
	unspaced // of a script that does not mark where its words end
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classOf(r rune) runeClass {
	switch {
	case r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unspacedScripts...)): // Unicode gives the long vowel mark to no script
		return unspaced
	case unicode.IsLetter(r), unicode.IsDigit(r), r >= utf8.RuneSelf && unicode.IsMark(r):
		return spaced
	}
	return separator
}

// withoutAccents also turns full-width letters and ligatures into plain ones.
// Marks beyond the block of diacritics stay: in many scripts they are vowels.
func withoutAccents(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}

func lower(word string) string {
	return strings.ReplaceAll(strings.ToLower(word), "ς", "σ")
}

// joined is the form in which hyphens, spaces and case no longer matter.
func joined(words []string) string { return lower(strings.Join(words, "")) }

func isUnspaced(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return classOf(r) == unspaced
}

// pairs returns each character of word with its successor; the last stands alone.
func pairs(word string) []string {
	runes := []rune(word)
	list := make([]string, len(runes))
	for i := range runes {
		list[i] = string(runes[i:min(i+2, len(runes))])
	}
	return list
}

// humps splits "CSIScaleOperator" into "CSI", "Scale" and "Operator".
func humps(word string) []string {
	var list []string
	start, previous := 0, rune(0)
	for i, r := range word {
		if i > 0 && unicode.IsUpper(r) {
			next, _ := utf8.DecodeRuneInString(word[i+utf8.RuneLen(r):])
			if !unicode.IsUpper(previous) || unicode.IsLower(next) {
				list = append(list, word[start:i])
				start = i
			}
		}
		previous = r
	}
	return append(list, word[start:])
}

var (
	imageVersion = regexp.MustCompile(`([^\s/]/[^\s/:@]+)[:@][^\s/]+(\s|$)`)
	apiVersion   = regexp.MustCompile(`/v\d+((alpha|beta)\d+)?\b`)
)

// withoutVersions also cuts the version from each group/version in a query.
func withoutVersions(text string) string {
	return apiVersion.ReplaceAllString(withoutImageVersions(text), "")
}

// withoutImageVersions cuts the tag and the digest from each image in text.
func withoutImageVersions(text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	return imageVersion.ReplaceAllString(text, "$1$2")
}
