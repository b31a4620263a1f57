package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// A site is a field of a schema, which an edit changes in place.
type site struct {
	parent, schema object
	name, path     string
}

func randomSchema(r *rand.Rand, depth int) object {
	switch kind := r.IntN(6); {
	case depth < 2 || depth < 5 && kind == 0:
		properties := object{}
		for i := range 1 + r.IntN(4) {
			properties[fmt.Sprint("f", i)] = randomSchema(r, depth+1)
		}
		return object{"type": "object", "properties": properties}
	case depth < 5 && kind == 1:
		return object{"type": "array", "items": randomSchema(r, depth+1), "maxItems": 9.0}
	case depth < 5 && kind == 2:
		return object{"type": "object", "additionalProperties": randomSchema(r, depth+1)}
	case kind == 3:
		return object{"type": "integer", "minimum": float64(r.IntN(9) - 4)}
	case kind == 4:
		return object{"type": "string", "enum": []any{"a", "b", "c"}}
	}
	return object{"type": "string", "maxLength": 63.0}
}

func sitesOf(schema object, path string) (sites []site) {
	properties := as[object](schema["properties"])
	for _, name := range sortedKeys(properties) {
		s := site{schema, as[object](properties[name]), name, below(path, name)}
		sites = append(append(sites, s), sitesOf(s.schema, s.path)...)
	}
	if schema["items"] != nil {
		sites = append(sites, sitesOf(as[object](schema["items"]), path+"[*]")...)
	}
	if extra, ok := schema["additionalProperties"].(object); ok {
		sites = append(sites, sitesOf(extra, path+".*")...)
	}
	return sites
}

// shift moves a bound, and reports whether the field has it.
func shift(keyword string, by float64) func(site) bool {
	return func(s site) bool {
		bound, has := number(s.schema[keyword])
		if has {
			s.schema[keyword] = bound + by
		}
		return has
	}
}

// edits report whether they apply to a site.
var edits = []struct {
	name     string
	severity Severity
	apply    func(site) bool
}{
	{"remove", Breaking, func(s site) bool { delete(as[object](s.parent["properties"]), s.name); return true }},
	{"retype", Breaking, func(s site) bool { s.schema["type"] = "boolean"; return true }},
	{"require", Breaking, func(s site) bool { s.parent["required"] = []any{s.name}; return true }},
	{"narrow the enum", Breaking, func(s site) bool { s.schema["enum"] = []any{"a"}; return true }},
	{"raise the minimum", Breaking, shift("minimum", 1)},
	{"lower maxLength", Breaking, shift("maxLength", -1)},
	{"lower maxItems", Breaking, shift("maxItems", -1)},
	{"add a default", Review, func(s site) bool { s.schema["default"] = "a"; return true }},
	{"add a pattern", Review, func(s site) bool { s.schema["pattern"] = "^a"; return true }},
	{"add a rule", Review, func(s site) bool { s.schema[celRules] = []any{object{"rule": "self == oldSelf"}}; return true }},
	{"lower the minimum", Safe, shift("minimum", -1)},
	{"raise maxLength", Safe, shift("maxLength", 1)},
}

func TestEverySeededEditIsFoundAtItsPath(t *testing.T) {
	file := func(schema object) []byte {
		return []byte(crdWith(`{name: v1, served: true, storage: true, schema: {openAPIV3Schema: ` + canonical(schema) + `}}`))
	}
	for _, edit := range edits {
		applied := 0
		for seed := range uint64(100) {
			r := rand.New(rand.NewPCG(seed, 1))
			schema := randomSchema(r, 0)
			before, sites := file(schema), sitesOf(schema, "")
			s := sites[r.IntN(len(sites))]
			if !edit.apply(s) {
				continue
			}
			applied++
			report, err := CRDs(before, file(schema))
			if err != nil || report.Verdict != edit.severity || len(report.Changes) != 1 || report.Changes[0].Path != "v1/"+s.path {
				t.Fatalf("seed %d, %s at %s: got %+v, %v", seed, edit.name, s.path, report, err)
			}
		}
		if applied == 0 {
			t.Errorf("%s never applied", edit.name)
		}
	}
}

func TestAReleaseIsSafeAgainstItselfHoweverItIsWritten(t *testing.T) {
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 2))
		crd := crdWith(`{name: v1, served: true, storage: true, schema: {openAPIV3Schema: ` + canonical(randomSchema(r, 0)) + `}}`)
		verbs := []string{"get", "list", "watch", "create", "delete"}[:1+r.IntN(5)]
		whole := fmt.Sprintf("{apiGroups: [''], resources: [pods, secrets], verbs: %s}", canonical(verbs))
		var split []object
		for _, verb := range slices.Backward(verbs) {
			split = append(split, object{"apiGroups": []string{""}, "resources": []string{"secrets", "pods"}, "verbs": []string{verb}})
		}
		report, err := compareManifests(t,
			crd+grant("ClusterRole", "a", "["+whole+"]")+deployment("widget:1"),
			deployment("docker.io/library/widget:1")+grant("ClusterRole", "b", canonical(split))+"---\n# Comment\n"+crd)
		expect(t, report, err, Safe, "")
	}
}
