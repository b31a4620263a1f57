package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/format/icon"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// richest orders the methods by how much they say of an operator.
var richest = []model.Method{model.MethodOLM, model.MethodHelm, model.MethodManifest}

// describe gathers what the artifacts and the repository say of the operator.
func (d *drafter) describe() *channel.File {
	f := &channel.File{APIVersion: channel.APIVersion, Kind: channel.Kind}
	for _, method := range richest {
		i := slices.IndexFunc(d.chosen, func(a artifact) bool { return a.Method == method })
		if i < 0 {
			continue
		}
		m := d.chosen[i].Metadata
		f.Name, f.DisplayName, f.Description = cmp.Or(f.Name, m.Name), cmp.Or(f.DisplayName, m.DisplayName), cmp.Or(f.Description, m.Description)
		f.Maturity, f.Capability = cmp.Or(f.Maturity, m.Maturity), cmp.Or(f.Capability, m.Capability)
		f.License, f.Provider = cmp.Or(f.License, m.License), cmp.Or(f.Provider, m.Provider)
		f.Keywords, f.Categories = firstOf(f.Keywords, m.Keywords), firstOf(f.Categories, m.Categories)
		f.Maintainers, f.Links = firstOf(f.Maintainers, m.Maintainers), firstOf(f.Links, m.Links)
	}
	for _, file := range d.tree.In(d.home) {
		switch name := strings.ToLower(path.Base(file.Path)); {
		case name == "readme.md":
			f.Readme, f.Description = d.ref(file.Path), cmp.Or(f.Description, model.OneLine(olm.Summary(d.text(file)), 300))
		case file.Stem() == "license" || file.Stem() == "licence" || name == "copying":
			f.License = cmp.Or(f.License, licenseOf(d.text(file)))
		}
	}
	f.Icon = d.findIcon(f.Name)
	if d.Checkout != nil {
		if address := d.Checkout.WebAddress(); address != "" && !slices.ContainsFunc(f.Links, func(l model.Link) bool { return l.URL == address }) {
			f.Links = append(f.Links, model.Link{Name: "Source", URL: address})
		}
	}
	return f
}

func firstOf[T any](a, b []T) []T {
	if len(a) > 0 {
		return a
	}
	return b
}

func (d *drafter) text(f tree.File) string {
	data, _ := d.tree.Read(f) // it only feeds a guess
	return strings.TrimPrefix(strings.ToValidUTF8(string(data), "\uFFFD"), "\uFEFF")
}

// findIcon returns the image called icon or logo that is nearest the top.
func (d *drafter) findIcon(name string) (ref string) {
	for _, f := range d.tree.Under(d.home) {
		stem := strings.TrimLeft(strings.TrimPrefix(f.Stem(), name), "-_")
		if candidate := d.ref(f.Path); (stem == "icon" || stem == "logo") && strings.Count(candidate, "/") <= 2 && (ref == "" || len(candidate) < len(ref)) {
			if data, err := d.tree.Read(f); err == nil && icon.MediaType(data) != "" && int64(len(data)) <= d.Env.Limits.Icon {
				ref = candidate
			}
		}
	}
	return ref
}

// licenseOf knows the licences whose heading settles their SPDX identifier.
func licenseOf(text string) string {
	heading := model.OneLine(text, 200)
	for _, known := range [][2]string{
		{"Apache License Version 2.0", "Apache-2.0"},
		{"Mozilla Public License Version 2.0", "MPL-2.0"},
		{"MIT License", "MIT"},
		{"BSD 3-Clause License", "BSD-3-Clause"},
		{"BSD 2-Clause License", "BSD-2-Clause"},
	} {
		if strings.Contains(strings.ReplaceAll(heading, ",", ""), known[0]) {
			return known[1]
		}
	}
	return ""
}
