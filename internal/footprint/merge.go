package footprint

import (
	"slices"

	"example.com/hubd/internal/model"
)

// Merge takes in the objects that were added to part, which it leaves as it is.
// A file that many releases share is thus decoded once. Its warnings are given path.
func (b *Builder) Merge(part *Builder, path string) {
	f, from := &b.footprint, &part.footprint
	for _, crd := range from.CRDs {
		if !slices.ContainsFunc(f.CRDs, func(c model.CRD) bool { return c.Name == crd.Name }) {
			f.CRDs = append(f.CRDs, crd)
		}
	}
	for _, api := range from.APIs {
		if !slices.Contains(f.APIs, api) {
			f.APIs = append(f.APIs, api)
		}
	}
	for _, n := range from.Namespaces {
		b.addNamespace(n.Name, n.Shipped)
	}
	for _, w := range from.Webhooks {
		b.AddWebhook(w)
	}
	for _, u := range from.Unknown {
		b.MarkUnknown(u.Reason, u.Area)
	}
	for _, p := range part.problems {
		p.Path = path
		b.problems = append(b.problems, p)
	}
	f.Images = append(f.Images, from.Images...)
	f.Workloads = append(f.Workloads, from.Workloads...)
	b.roles = append(b.roles, part.roles...)
	b.bindings = append(b.bindings, part.bindings...)
}
