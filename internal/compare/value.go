package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// An object is decoded JSON. Reading a missing or mistyped part gives its zero
// value, so schemas are checked for their shape before they are compared.
type object = map[string]any

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func dig(value any, keys ...string) any {
	for _, key := range keys {
		value = as[object](value)[key]
	}
	return value
}

func number(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	n, ok := value.(float64)
	return n, ok
}

func texts(list any) []string {
	var all []string
	for _, item := range as[[]any](list) {
		all = append(all, as[string](item))
	}
	return all
}

// column returns one field of each entry of a list.
func column(list any, key string) []string {
	var all []string
	for _, item := range as[[]any](list) {
		all = append(all, as[string](dig(item, key)))
	}
	return all
}

// equal compares decoded JSON, in which 1 and 1.0 are the same.
func equal(a, b any) bool {
	switch a := a.(type) {
	case object:
		b, ok := b.(object)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case int64, float64:
		x, _ := number(a)
		y, ok := number(b)
		return ok && x == y
	}
	return a == b
}

// canonical writes a value so that equal values are equal text.
func canonical(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(text.String())
}

func show(value any) string { return model.OneLine(canonical(value), 120) }

// transition words a change of a setting that either side may lack.
func transition(what string, before, after any) string {
	switch {
	case before == nil:
		return fmt.Sprintf("%s %s was added", what, show(after))
	case after == nil:
		return fmt.Sprintf("%s %s was removed", what, show(before))
	case show(before) == show(after):
		return what + " changed"
	}
	return fmt.Sprintf("%s changed from %s to %s", what, show(before), show(after))
}

// enumerate joins the first few words of a list.
func enumerate(words []string) string {
	const most = 8
	if len(words) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	return strings.Join(words, ", ")
}

func sortedKeys(o object) []string { return slices.Sorted(maps.Keys(o)) }
