package channel

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// watched is how many of the newest manifests are checked for new content at
// every poll. The others are checked daily.
const watched = 5

// An offer is one way to install one release.
type offer struct {
	// Release has only that way, with no placeholder left. Its version is
	// empty for a working copy, where only the artifact can tell it.
	channel.Release
	method model.Method
	tag    string
	// place is what relative paths start from: at a tag, that tag's tree.
	place  place
	recent bool
}

func (o offer) key(file string) string {
	if o.tag != "" || o.Version == "" {
		return file + "#" + string(o.method)
	}
	return file + "#" + string(o.method) + "/" + o.Version
}

func (o offer) expand(template string) string {
	return channel.Expand(template, o.Version, cmp.Or(o.tag, o.Version))
}

// local returns the path of an artifact that lies in the tree, or "".
func (o offer) local() string {
	var ref string
	switch i := o.Install; o.method {
	case model.MethodHelm:
		ref = i.Helm.Path
	case model.MethodOLM:
		ref = i.OLM.Bundle
	case model.MethodManifest:
		ref = cmp.Or(i.Manifest.Path, i.Manifest.URL)
	}
	if o.place.address(ref) != "" {
		return ""
	}
	return ref
}

// offers returns all that the file offers, highest version first.
func (op *operator) offers(ctx context.Context, tags *tree.Tags) (offers []offer, err error) {
	switch {
	case op.Releases != nil:
		offers = op.listed()
	case tags != nil:
		offers, err = op.tagged(ctx, tags)
	default:
		offers = op.workingCopy()
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return model.CompareVersions(b.Version, a.Version) })
	ranks := map[model.Method]int{}
	for i, o := range offers {
		offers[i].recent = ranks[o.method] < watched
		ranks[o.method]++
	}
	return offers, err
}

func (op *operator) offer(r channel.Release, method model.Method, tag string) offer {
	r.Install = r.Install.Only(method).Expand(r.Version, cmp.Or(tag, r.Version))
	return offer{Release: r, method: method, tag: tag, place: op.home}
}

func (op *operator) listed() []offer {
	defaultChannel := op.DefaultChannel
	if slices.ContainsFunc(op.Releases, func(r channel.Release) bool { return len(r.Channels) > 0 }) {
		defaultChannel = cmp.Or(defaultChannel, "stable")
	}
	var offers []offer
	for _, r := range op.Releases {
		if len(r.Channels) == 0 {
			r.Channels = channelsOf(r.Version, defaultChannel)
		}
		for _, method := range r.Install.Methods() {
			offers = append(offers, op.offer(r, method, ""))
		}
	}
	return offers
}

// channelsOf places a release that names no channel. A pre-release must not
// become the default channel's head unasked.
func channelsOf(version, defaultChannel string) []string {
	if defaultChannel == "" || model.IsPrerelease(version) {
		return nil
	}
	return []string{defaultChannel}
}

// tagged makes a release of each tag, for each method whose artifact it has.
func (op *operator) tagged(ctx context.Context, tags *tree.Tags) ([]offer, error) {
	var offers []offer
	var needed []string
	for _, method := range op.Install.Methods() {
		for _, tag := range tags.Names {
			version, ok := channel.MatchTag(cmp.Or(op.Install.Tags(method), op.env.Source.Tags), tag)
			if !ok {
				continue
			}
			version = strings.TrimPrefix(version, "v")
			o := op.offer(channel.Release{Version: version, Channels: channelsOf(version, op.DefaultChannel), Install: op.Install}, method, tag)
			if offers = append(offers, o); o.local() != "" {
				needed = append(needed, tag)
			}
		}
	}
	slices.Sort(needed)
	needed = slices.Compact(needed)
	trees, err := tags.Open(ctx, needed)
	if err != nil {
		return nil, err
	}
	for i, o := range offers {
		if at, opened := slices.BinarySearch(needed, o.tag); opened && o.local() != "" {
			offers[i].place.tree = trees[at]
		}
	}
	// Early tags often lack a method that came later.
	return slices.DeleteFunc(offers, func(o offer) bool { return o.local() != "" && len(o.place.files(o.local())) == 0 }), nil
}

// workingCopy offers what a folder holds now, where there are no tags to go by.
func (op *operator) workingCopy() []offer {
	var offers []offer
	for _, method := range op.Install.Methods() {
		o := op.offer(channel.Release{Channels: channelsOf("", op.DefaultChannel), Install: op.Install}, method, "")
		if o.local() != "" && !op.Install.Only(method).NeedsVersion() {
			offers = append(offers, o)
		}
	}
	return offers
}

func (op *operator) nothingOffered(inRepository bool) model.Problem {
	p := model.Warningf(model.CodeNothingFound, op.home.file, "the file lists no release")
	switch {
	case op.Releases != nil:
		return p
	case inRepository:
		p.Message += ", and no version tag holds what its install names"
		return p.WithFix("push a tag like v1.2.3, or set tags to your tags' pattern")
	}
	return p.WithFix("add releases, or register its git repository, whose tags are then the releases")
}
