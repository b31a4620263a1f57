package compare

import (
	"fmt"
	"slices"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

const (
	crdRemoved     = "the CRD was removed; deleting it deletes all of its objects"
	crdAdded       = "the CRD was added"
	conversionPath = "spec.conversion"
)

// CRDs compares the CRDs in two YAML or JSON files, matched by name. It fails,
// with [model.ErrInvalid], only if a file cannot be parsed or holds no CRD.
func CRDs(before, after []byte) (Report, error) {
	var sides [2]map[string]object
	for i, data := range [][]byte{before, after} {
		side := [2]string{"old", "new"}[i]
		var err error
		if sides[i], err = definitionsIn(data, manifest.Parse); err != nil {
			return Report{}, model.Errorf(model.ErrInvalid, "the %s CRD cannot be read: %v", side, err)
		}
		if len(sides[i]) == 0 {
			return Report{}, model.Errorf(model.ErrInvalid, "the %s document holds no CustomResourceDefinition", side)
		}
	}
	var c changes
	for _, name := range keysOfBoth(sides[0], sides[1]) {
		switch {
		case sides[1][name] == nil:
			c.add(model.AreaCRDs, Breaking, name, crdRemoved)
		case sides[0][name] == nil:
			c.add(model.AreaCRDs, Safe, name, crdAdded)
		default:
			crdDiff{&c, name}.compare(sides[0][name], sides[1][name])
		}
	}
	return c.report(), nil
}

// A crdDiff records the changes to one CRD.
type crdDiff struct {
	changes *changes
	name    string
}

func (d crdDiff) note(severity Severity, path, format string, args ...any) {
	*d.changes = append(*d.changes, Change{
		Area: model.AreaCRDs, Severity: severity, Subject: d.name, Path: path, Message: fmt.Sprintf(format, args...),
	})
}

func (d crdDiff) compare(before, after object) {
	if equal(before["spec"], after["spec"]) && equal(before["apiVersion"], after["apiVersion"]) {
		return
	}
	a, err := readDefinition(before)
	if err != nil {
		d.note(Unknown, "", "the old definition cannot be read: %v", err)
		return
	}
	b, err := readDefinition(after)
	if err != nil {
		d.note(Unknown, "", "the new definition cannot be read: %v", err)
		return
	}

	if a.scope() != b.scope() {
		d.note(Breaking, "spec.scope", "the scope changed from %s to %s", a.scope(), b.scope())
	}
	if was, is := dig(a.spec, "names", "kind"), dig(b.spec, "names", "kind"); !equal(was, is) {
		d.note(Breaking, "spec.names.kind", "%s", transition("the kind", was, is))
	}
	if gone := without(texts(dig(a.spec, "names", "shortNames")), texts(dig(b.spec, "names", "shortNames"))); len(gone) > 0 {
		d.note(Review, "spec.names.shortNames", "kubectl no longer knows it as %s", enumerate(gone))
	}
	if a.storage != b.storage {
		d.note(Breaking, "spec.versions", "%s; stored objects need migrating", transition("the storage version", a.storage, b.storage))
	}
	if a.conversion() != b.conversion() {
		d.note(Review, conversionPath, "the conversion strategy changed from %s to %s", a.conversion(), b.conversion())
	}
	if a.keepsUnknown && !b.keepsUnknown {
		d.note(Review, "spec.preserveUnknownFields", "fields that the schema does not list were kept, and are now dropped")
	}
	for _, name := range keysOfBoth(a.versions, b.versions) {
		d.version(name, a, b)
	}
}

func (d crdDiff) version(name string, a, b *definition) {
	was, existed := a.versions[name]
	is, exists := b.versions[name]
	path, stored := "spec.versions."+name, slices.Contains(a.stored, name)
	switch {
	case !existed:
		d.note(Safe, path, "version %s was added", name)
		d.readable(name, "new", is.schema)
	case !exists && stored:
		d.note(Breaking, path, "version %s was removed while status.storedVersions lists it; migrate its objects first", name)
	case !exists && was.served:
		d.note(Breaking, path, "the served version %s was removed", name)
	case !exists && a.stored == nil:
		d.note(Review, path, "version %s, no longer served, was removed; a cluster whose status.storedVersions lists it refuses this", name)
	case !exists:
		d.note(Safe, path, "version %s, neither served nor stored, was removed", name)
	case was.served && !is.served:
		d.note(Breaking, path, "version %s is no longer served", name)
	case !was.served && is.served:
		d.note(Safe, path, "version %s is now served", name)
	}
	// Stored objects are pruned by their version's schema even if it is not served.
	if inUse := was.served && is.served || stored || name == a.storage; !existed || !exists || !inUse {
		return
	}

	if is.deprecated && !was.deprecated {
		d.note(Review, path, "version %s is now deprecated", name)
	}
	for _, subresource := range keysOfBoth(was.subresources, is.subresources) {
		switch before, after := was.subresources[subresource], is.subresources[subresource]; {
		case equal(before, after):
		case after == nil:
			d.note(Breaking, path, "%s: the %s subresource was removed", name, subresource)
		case before != nil:
			d.note(Review, path, "%s: %s", name, transition("the "+subresource+" subresource", before, after))
		case subresource == "status":
			d.note(Review, path, "%s: the status subresource was added, so writes to the object no longer set its status", name)
		default:
			d.note(Safe, path, "%s: the %s subresource was added", name, subresource)
		}
	}
	if gone := without(was.selectable, is.selectable); len(gone) > 0 {
		d.note(Breaking, path, "%s: objects can no longer be selected by %s", name, enumerate(gone))
	}
	(&schemaDiff{crd: d, version: name, keepsUnknown: b.keepsUnknown}).compare(was.schema, is.schema)
}

// readable notes a schema that cannot be judged.
func (d crdDiff) readable(version, side string, schema any) bool {
	err := checkSchema(schema, "")
	if err != nil {
		d.note(Unknown, version+"/", "%s: the %s schema cannot be read: %v", version, side, err)
	}
	return err == nil
}
