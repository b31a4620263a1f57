package layout

import (
	"context"
	"slices"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// ListRepository returns what a repository publishes: at head, which is the tip
// of its branch, or at its tags.
func (f *Finder) ListRepository(ctx context.Context, head *tree.Tree, tags *tree.Tags) (*source.Listing, error) {
	s, src := f.survey(head), f.env.Source
	if src.Tags != "" && len(s.channelFiles) == 0 {
		listing, err := f.listTags(ctx, tags)
		if err == nil && emptyForNoReason(listing) {
			listing.Problems = append(listing.Problems, model.Warningf(model.CodeNothingFound, f.root, "no tag that matches %s holds a bundle, a chart or an install manifest", src.Tags))
		}
		return listing, err
	}
	if err := f.CheckPath(head); err != nil {
		return nil, err
	}
	if err := tags.Expect(ctx, s.wanted); err != nil {
		return nil, err
	}
	s.addChannelFiles(ctx, tags)
	if src.Tags == "" {
		s.addArtifacts()
	}
	if src.Ref == "" && len(s.channelFiles) == 0 && !s.sideBySide && !s.Partial {
		// The branch has only the work in progress; the releases, if any, are in the tags.
		tagged, err := f.listTags(ctx, tags)
		if err != nil {
			return nil, err
		}
		if len(tagged.Items) > 0 || tagged.Partial {
			for _, item := range s.Items {
				tagged.Kept = append(tagged.Kept, item.Key) // the releases from before the first tag
			}
			return tagged, nil
		}
	}
	return f.explained(s.Listing), nil
}

func (f *Finder) listTags(ctx context.Context, tags *tree.Tags) (*source.Listing, error) {
	versions := map[string]string{}
	var names []string
	for _, name := range tags.Names {
		if version, ok := channel.MatchTag(f.env.Source.Tags, name); ok {
			names, versions[name] = append(names, name), version
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return model.CompareVersions(versions[b], versions[a]) })
	trees, err := tags.Open(ctx, names)
	if err != nil {
		return nil, err
	}
	surveys := make([]*survey, len(trees))
	var wanted []tree.File
	for i, t := range trees {
		if i > 0 {
			t.Escapes = nil // or one link would be told of at every tag
		}
		surveys[i] = f.survey(t)
		wanted = append(wanted, surveys[i].wanted...)
	}
	if err := tags.Expect(ctx, wanted); err != nil {
		return nil, err
	}
	listing := &source.Listing{}
	var readmes []tree.File
	for i, name := range names {
		s := surveys[i]
		s.tagged = versions[name]
		s.addArtifacts()
		readmes = append(readmes, s.readmes...)
		for j, item := range s.Items {
			item.Version = s.tagged
			s.Items[j] = tree.AtTag(name, item)
		}
		for j, p := range s.Problems {
			s.Problems[j] = tree.ProblemAtTag(name, p)
		}
		// The highest tag that declares a package has the last word.
		s.Declarations = slices.DeleteFunc(s.Declarations, func(d model.Declaration) bool {
			return slices.ContainsFunc(listing.Declarations, func(newer model.Declaration) bool { return newer.Name == d.Name })
		})
		listing.Add(s.Listing)
	}
	return listing, tags.Expect(ctx, readmes)
}
