package bundler

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

var ownedCRDs = []string{"spec", "customresourcedefinitions", "owned"}

// setOwnedCRDs lists each served version of crds, and returns their APIs. A new
// version starts with what was written for the CRD's others.
func (p *parts) setOwnedCRDs(csv *yaml.Node, crds []*object) (apis []model.API) {
	written := yamldoc.Items(yamldoc.Get(csv, ownedCRDs...))
	var owned []*yaml.Node
	for _, o := range crds {
		found, _ := footprint.Of([]manifest.Object{o.Object}) // the validators tell what does not fit
		for _, crd := range found.CRDs {
			for _, version := range crd.Versions {
				if !version.Served {
					continue
				}
				entry := entryFor(written, crd.Name, version.Name)
				set(entry, crd.Name, "name")
				set(entry, version.Name, "version")
				set(entry, crd.Kind, "kind")
				displayName, description := p.wordsFor(o, version.Name)
				fill(entry, cmp.Or(displayName, crd.Kind), "displayName")
				fill(entry, description, "description")
				owned, apis = append(owned, entry), append(apis, model.API{APIVersion: crd.Group + "/" + version.Name, Kind: crd.Kind})
			}
		}
	}
	for _, old := range written {
		if !slices.Contains(owned, old) && !handOver(old, owned) {
			p.lose(old, "%s %s is described, and the input does not serve it", yamldoc.Text(old, "name"), yamldoc.Text(old, "version"))
		}
	}
	// People order the list: a console shows the first entries first.
	place := func(entry *yaml.Node) uint { return uint(slices.Index(written, entry)) } // a new one goes last
	slices.SortStableFunc(owned, func(a, b *yaml.Node) int { return cmp.Compare(place(a), place(b)) })
	replace(csv, listOf(owned), ownedCRDs...)
	return apis
}

func entryFor(written []*yaml.Node, name, version string) *yaml.Node {
	entry := newMapping()
	for _, old := range written {
		if yamldoc.Text(old, "name") != name {
			continue
		}
		if yamldoc.Text(old, "version") == version {
			return old
		}
		entry = editable(old, false)
	}
	return entry
}

// handOver reports whether another version of the same CRD now says all that old did.
func handOver(old *yaml.Node, owned []*yaml.Node) bool {
	return slices.ContainsFunc(owned, func(heir *yaml.Node) bool {
		if yamldoc.Text(heir, "name") != yamldoc.Text(old, "name") {
			return false
		}
		whole := true
		for key, value := range yamldoc.Fields(old) {
			fill(heir, editable(value, false), key.Value)
			whole = whole && (key.Value == "version" || isEmpty(value) || same(value, yamldoc.Get(heir, key.Value)))
		}
		return whole
	})
}

// wordsFor returns what the config file, the chart or the schema says of a CRD.
func (p *parts) wordsFor(crd *object, version string) (displayName, description string) {
	for _, declared := range p.config.CRDs {
		if declared.Name == crd.Name {
			displayName, description = declared.DisplayName, declared.Description
		}
	}
	for _, declared := range cmp.Or(p.input.chart, &model.Release{}).CRDs {
		if declared.Name == crd.Name {
			displayName, description = cmp.Or(displayName, declared.DisplayName), cmp.Or(description, declared.Description)
		}
	}
	for _, v := range listAt(crd.body, "spec", "versions") {
		if textAt(v, "name") == version {
			description = cmp.Or(description, textAt(v, "schema", "openAPIV3Schema", "description"))
		}
	}
	return displayName, model.OneLine(cmp.Or(description, textAt(crd.body, "spec", "validation", "openAPIV3Schema", "description")), 500)
}

// setExamples adds the input's custom resources to alm-examples, each in the
// place of its namesake.
func (p *parts) setExamples(csv *yaml.Node, served []model.API) {
	key := annotation("alm-examples")
	written := yamldoc.Get(csv, key...)
	var before []fields
	if !isEmpty(written) {
		if err := decodeJSON(written.Value, &before); err != nil {
			p.report(yamldoc.At(written, model.Problemf(model.CodeInvalidBundle, p.base.csvPath(), "alm-examples is not a JSON list of objects: %v", err)))
			return
		}
	}
	for _, api := range yamldoc.Items(yamldoc.Get(csv, "spec", "apiservicedefinitions", "owned")) {
		served = append(served, model.API{APIVersion: yamldoc.Text(api, "group") + "/" + yamldoc.Text(api, "version"), Kind: yamldoc.Text(api, "kind")})
	}
	apiOf := func(example fields) model.API {
		return model.API{APIVersion: textAt(example, "apiVersion"), Kind: textAt(example, "kind")}
	}

	examples := append([]fields{}, before...)
	for _, o := range p.examples {
		if !slices.Contains(served, apiOf(o.body)) {
			p.report(o.warningf("is left out: its CRD does not serve %s", o.APIVersion))
			continue
		}
		i := slices.IndexFunc(examples, func(old fields) bool {
			api := apiOf(old)
			return api.Kind == o.Kind && textAt(old, "metadata", "name") == o.Name && (api.APIVersion == o.APIVersion || !slices.Contains(served, api))
		})
		if i < 0 {
			examples = append(examples, o.shipped())
		} else {
			examples[i] = o.shipped()
		}
	}
	examples = slices.DeleteFunc(examples, func(example fields) bool {
		api := apiOf(example)
		if !slices.Contains(served, api) {
			p.lose(written, "alm-examples holds a %s of %s, which the input does not serve", api.Kind, api.APIVersion)
		}
		return !slices.Contains(served, api)
	})
	if text := indentedJSON(examples); written == nil || text != indentedJSON(append([]fields{}, before...)) {
		set(csv, text, key...)
	}
}

func decodeJSON(text string, target any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(target)
}

func indentedJSON(examples []fields) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(examples) // they were read as what JSON can hold
	return strings.TrimSpace(text.String())
}
