package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

func (d *releaseDiff) values(ctx context.Context) error {
	from, to := d.from.Helm, d.to.Helm
	switch {
	case from == nil || to == nil:
		return nil
	case d.from.Provisional || d.to.Provisional:
		d.add(AreaValues, Unknown, "values.yaml", "one of the charts has not been read yet")
		return nil
	}
	return errors.Join(
		d.documents(ctx, "values.yaml", from.Values, to.Values, func(a, b object) { d.value("", a, b) }),
		d.documents(ctx, "values.schema.json", from.Schema, to.Schema, func(a, b object) {
			if path, found := firstNewCondition("", a, b); found && b != nil {
				d.add(AreaValues, Review, "values.schema.json", "the rules for %s changed; check your values against them", cmp.Or(path, "the top level"))
			}
		}))
}

// documents calls compare if two files differ. A chart without the file has nil.
func (d *releaseDiff) documents(ctx context.Context, name string, before, after model.Digest, compare func(a, b object)) error {
	if before == after {
		return nil
	}
	var sides [2]object
	for i, digest := range []model.Digest{before, after} {
		if digest == "" {
			continue
		}
		data, err := d.open(ctx, digest)
		if err != nil && !errors.Is(err, model.ErrNotFound) {
			return err
		}
		var nodes []*yamldoc.Node
		if err == nil {
			nodes, err = yamldoc.Parse(data)
		}
		if err != nil {
			d.add(AreaValues, Unknown, name, "the %s file cannot be read: %v", [2]string{"old", "new"}[i], err)
			return nil
		}
		if len(nodes) > 0 {
			sides[i] = as[object](yamldoc.Value(nodes[0]))
		}
	}
	compare(sides[0], sides[1])
	return nil
}

func (d *releaseDiff) value(path string, before, after any) {
	a, wasMap := before.(object)
	b, isMap := after.(object)
	if !wasMap || !isMap {
		if !equal(before, after) {
			d.add(AreaValues, safeIf(d.followsRelease(path, before, after), Review), path, "%s", transition("the default", before, after))
		}
		return
	}
	for _, key := range keysOfBoth(a, b) {
		was, existed := a[key]
		is, exists := b[key]
		switch at := below(path, key); {
		case !exists:
			d.add(AreaValues, Review, at, "the value %s was removed; if you set it, it may now be ignored", at)
		case !existed:
			d.add(AreaValues, Safe, at, "the value %s was added", at)
		default:
			d.value(at, was, is)
		}
	}
}

// followsRelease reports whether a default changed only to name a newer build
// of the same image, or the release's own version.
func (d *releaseDiff) followsRelease(path string, before, after any) bool {
	path = strings.ToLower(path)
	key, ofImage := path[strings.LastIndexByte(path, '.')+1:], strings.Contains(path, "image")
	if _, isSwitch := after.(bool); !isSwitch && (key == "tag" || ofImage && (strings.HasSuffix(key, "tag") || slices.Contains([]string{"digest", "sha", "version"}, key))) {
		return true
	}
	was, is := as[string](before), as[string](after)
	if was == "" || is == "" {
		return false
	}
	sameImage := model.ParseImage(was).Repository == model.ParseImage(is).Repository && (ofImage || slices.Contains(d.to.Images, is))
	return sameImage || isVersionOf(d.from, was) && isVersionOf(d.to, is)
}

func isVersionOf(r *model.Release, text string) bool {
	bare := func(version string) string { return strings.TrimPrefix(version, "v") }
	return bare(text) == bare(r.Version) || bare(text) == bare(r.AppVersion) ||
		slices.ContainsFunc(r.Images, func(image string) bool { return strings.HasSuffix(image, ":"+text) })
}

// firstNewCondition finds where a JSON Schema changed in more than its words,
// its defaults, its optional properties and the conditions that it dropped.
func firstNewCondition(path string, a, b object) (string, bool) {
	for _, keyword := range sortedKeys(b) {
		switch keyword {
		case "description", "title", "default", "examples", "$comment", "$id", "$schema":
		case "properties", "definitions", "$defs":
			before, after := as[object](a[keyword]), as[object](b[keyword])
			for _, name := range sortedKeys(before) {
				if after[name] == nil && b["additionalProperties"] == false {
					return below(path, name), true
				}
				if at, found := firstNewCondition(below(path, name), as[object](before[name]), as[object](after[name])); found {
					return at, true
				}
			}
		case "required":
			if added := without(texts(b[keyword]), texts(a[keyword])); len(added) > 0 {
				return below(path, added[0]), true
			}
		case "enum":
			if a[keyword] == nil || len(without(enumOf(a), enumOf(b))) > 0 {
				return path, true
			}
		case "items":
			if at, found := firstNewCondition(path+"[*]", as[object](a[keyword]), as[object](b[keyword])); found {
				return at, true
			}
		default:
			if !equal(a[keyword], b[keyword]) {
				return path, true
			}
		}
	}
	return "", false
}
