package yamldoc

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// A fieldSet holds the fields of a struct by their JSON names.
type fieldSet struct {
	names []string
	index map[string][]int // by name, as spelled and in lower case
}

var fieldSets sync.Map // reflect.Type → *fieldSet

func fieldsOf(t reflect.Type) *fieldSet {
	cached, _ := fieldSets.Load(t)
	set, ok := cached.(*fieldSet)
	if !ok {
		set = &fieldSet{index: map[string][]int{}}
		set.add(t, nil)
		fieldSets.Store(t, set)
	}
	return set
}

func (s *fieldSet) add(t reflect.Type, parent []int) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		index := slices.Concat(parent, field.Index)
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			s.add(field.Type, index)
		case field.IsExported() && name != "-":
			name = cmp.Or(name, field.Name)
			if outer, taken := s.index[name]; !taken || len(index) < len(outer) {
				s.index[name], s.index[strings.ToLower(name)] = index, index
				s.names = append(s.names, name)
			}
		}
	}
}

func (s *fieldSet) find(name string) []int {
	if index, ok := s.index[name]; ok {
		return index
	}
	return s.index[strings.ToLower(name)]
}

// Suggest advises on a wrong word: the known one that was probably meant, or
// else all of them.
func Suggest(wrong string, known []string) string {
	wrong = strings.ToLower(wrong)
	best, least := "", 2+len(wrong)/4
	for _, name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(wrong[:min(len(wrong), 64)], lower)
		if len(wrong) > 2 && (strings.HasPrefix(lower, wrong) || sortedLetters(lower) == sortedLetters(wrong)) {
			distance = 1
		}
		if distance < least {
			best, least = name, distance
		}
	}
	if best == "" {
		return "use one of: " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}

func sortedLetters(s string) string { return string(slices.Sorted(slices.Values([]byte(s)))) }
