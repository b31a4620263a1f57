package compare

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// keywords judges what a field says of its own value. A keyword that is not
// known here is never called safe.
func (d *schemaDiff) keywords(path string, a, b object) {
	for _, keyword := range keysOfBoth(a, b) {
		switch keyword {
		case "type", "required", "properties", "items", preserveUnknown, intOrString:
			continue // the walk judges these
		case "additionalProperties":
			if b[keyword] == false && a[keyword] != false {
				d.note(Breaking, path, " now refuses fields that it does not list")
			}
			continue
		}
		was, is := a[keyword], b[keyword]
		if equal(was, is) {
			continue
		}
		switch keyword {
		case "description", "title", "example", "externalDocs":
			d.reworded++
		case "enum":
			d.enum(path, enumOf(a), enumOf(b))
		case celRules:
			d.rules(path, was, is)
		case "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
			d.bound(path, keyword, a, b)
		case "exclusiveMinimum", "exclusiveMaximum":
			d.bound(path, strings.ToLower(strings.TrimPrefix(keyword, "exclusive")), a, b)
		case listType, listKeys, mapType:
			d.merging(path, a, b)
		case "allOf", "anyOf", "oneOf", "not":
			d.alternatives(path, keyword, was, is)
		default:
			if severity := judgeKeyword(keyword, was, is); severity != "" {
				d.note(severity, path, ": %s", transition(keyword, was, is))
			}
		}
	}
}

// judgeKeyword returns "" for a change that means nothing.
func judgeKeyword(keyword string, was, is any) Severity {
	switch keyword {
	case "nullable", "uniqueItems", embeddedResource:
		if (was == true) == (is == true) {
			return ""
		}
	}
	switch keyword {
	case "nullable":
		return safeIf(is == true, Review) // a null is dropped, not refused
	case "uniqueItems":
		return safeIf(is != true, Breaking)
	case "multipleOf":
		return safeIf(is == nil || divides(is, was), Breaking)
	case "pattern":
		return safeIf(as[string](is) == "", Review)
	case "format":
		return safeIf(is == nil || is == "int64" && (was == nil || was == "int32") || is == "double" && (was == nil || was == "float"), Review)
	}
	return Review
}

// divides works on the decimals as written, since 0.01 does not divide 0.1 in binary.
func divides(divisor, multiple any) bool {
	d, isNumber := new(big.Rat).SetString(canonical(divisor))
	m, alsoNumber := new(big.Rat).SetString(canonical(multiple))
	return isNumber && alsoNumber && d.Sign() != 0 && m.Quo(m, d).IsInt()
}

func safeIf(harmless bool, otherwise Severity) Severity {
	if harmless {
		return Safe
	}
	return otherwise
}

// enumOf returns the values that a schema is limited to, as text, or nil.
func enumOf(schema object) []string {
	var values []string
	for _, value := range as[[]any](schema["enum"]) {
		values = append(values, canonical(value))
	}
	if values == nil && schema["type"] == "boolean" {
		return []string{"true", "false"}
	}
	return values
}

func (d *schemaDiff) enum(path string, was, is []string) {
	switch {
	case len(was) == 0 && len(is) == 0:
	case len(was) == 0:
		d.note(Breaking, path, " is now limited to the enum %s", enumerate(is))
	case len(is) == 0:
		d.note(Safe, path, " is no longer limited to an enum")
	default:
		if gone := without(was, is); len(gone) > 0 {
			d.note(Breaking, path, ": the enum no longer allows %s", enumerate(gone))
		}
		if added := without(is, was); len(added) > 0 {
			d.note(Safe, path, ": the enum now also allows %s", enumerate(added))
		}
	}
}

// rules compares what CEL rules check; their order and messages do not matter.
func (d *schemaDiff) rules(path string, before, after any) {
	checks := func(rules any) (all []string) {
		for _, rule := range as[[]any](rules) {
			check := strings.TrimSpace(as[string](dig(rule, "rule")))
			if dig(rule, "optionalOldSelf") == true {
				check += " (also on create)"
			}
			all = append(all, check)
		}
		return all
	}
	was, is := checks(before), checks(after)
	for _, rule := range without(is, was) {
		d.note(Review, path, " must pass a new CEL rule: %s", show(rule))
	}
	for _, rule := range without(was, is) {
		d.note(Safe, path, " need no longer pass the CEL rule %s", show(rule))
	}
}

// A limit is one end of a range, signed so that greater is tighter.
type limit struct {
	value     float64
	exclusive bool
}

func limitOf(schema object, keyword string) limit {
	value, set := number(schema[keyword])
	switch {
	case !set && keyword != "minimum" && strings.HasPrefix(keyword, "min"):
		return limit{} // no count is below zero
	case !set:
		return limit{value: math.Inf(-1)}
	case strings.HasPrefix(keyword, "max"):
		return limit{-value, keyword == "maximum" && schema["exclusiveMaximum"] == true}
	}
	return limit{value, keyword == "minimum" && schema["exclusiveMinimum"] == true}
}

func (d *schemaDiff) bound(path, keyword string, a, b object) {
	was, is := limitOf(a, keyword), limitOf(b, keyword)
	switch {
	case was.value != is.value:
		d.note(safeIf(is.value < was.value, Breaking), path, ": %s", transition(keyword, a[keyword], b[keyword]))
	case is.exclusive && !was.exclusive:
		d.note(Breaking, path, ": the %s %s is now excluded", keyword, show(b[keyword]))
	case was.exclusive && !is.exclusive:
		d.note(Safe, path, ": the %s %s is now allowed", keyword, show(b[keyword]))
	}
}

// merging compares how server-side apply treats a list or a map.
func (d *schemaDiff) merging(path string, a, b object) {
	list := func(schema object) string {
		kind := cmp.Or(as[string](schema[listType]), "atomic")
		if keys := texts(schema[listKeys]); len(keys) > 0 {
			slices.Sort(keys)
			kind += " by " + strings.Join(keys, " and ")
		}
		return kind
	}
	if was, is := list(a), list(b); is == "atomic" && was != is {
		d.note(Review, path, ": the list type changed from %s to atomic, so an apply replaces it whole", was)
	} else if was != is {
		d.note(Review, path, ": the list type changed from %s to %s, so repeated entries are refused", was, is)
	}
	if was, is := cmp.Or(as[string](a[mapType]), "granular"), cmp.Or(as[string](b[mapType]), "granular"); was != is {
		d.note(Safe, path, ": the map type changed from %s to %s", was, is)
	}
}

func (d *schemaDiff) alternatives(path, keyword string, was, is any) {
	switch {
	case keyword != "not" && slices.Equal(inAnyOrder(was), inAnyOrder(is)):
	case keyword == "anyOf" && isIntOrString(is) && (was == nil || isIntOrString(was)): // it only spells the type
	case keyword == "anyOf" && isIntOrString(was) && is == nil:
	case is == nil:
		d.note(Safe, path, ": the %s condition was removed", keyword)
	default:
		d.note(Review, path, ": %s", transition("the "+keyword+" condition", was, is))
	}
}

func inAnyOrder(list any) (entries []string) {
	for _, entry := range as[[]any](list) {
		entries = append(entries, canonical(entry))
	}
	slices.Sort(entries)
	return entries
}
