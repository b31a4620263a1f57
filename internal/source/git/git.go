// Package git reads a git repository, at a branch or at its version tags.
//
// It keeps a shallow clone, through the git program. That program gets no
// configuration or credentials, and reaches the repository only through a relay
// in this process, so that the hub's guard and limits hold for it.
package git

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/layout"
	"example.com/hubd/internal/source/tree"
)

// maxTags is how many tags of one repository can be releases.
const maxTags = 2000

// List is the [source.Reader] of git repositories.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	if isUnchanged(ctx, env, cursor) {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
	}
	origin, err := contact(ctx, env)
	if err != nil {
		return nil, err
	}
	head, err := origin.resolve(env.Source.Ref)
	if err != nil {
		return nil, err
	}
	stamp := origin.stamp(head)
	if stamp == cursor {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
	}

	c, err := openClone(ctx, env, origin)
	if err != nil {
		return nil, err
	}
	r := repository{clone: c, finder: layout.NewFinder(env)}
	listing, err := r.list(ctx, head, origin.tags())
	if err != nil {
		c.close()
		return nil, err
	}
	if listing = r.finder.Finish(listing, stamp, cursor); listing.Unchanged {
		c.close()
	} else {
		listing.Close = c.close
	}
	return listing, nil
}

// isUnchanged asks for the refs in one request, where the cursor says that the
// origin needs no greeting. The usual way then explains any failure.
func isUnchanged(ctx context.Context, env *source.Env, cursor string) bool {
	if !strings.HasPrefix(cursor, directMark) {
		return false
	}
	o, err := remote(env)
	if err != nil || o.listRefs(ctx, env.Limits.File) != nil {
		return false
	}
	o.direct = true
	head, err := o.resolve(env.Source.Ref)
	return err == nil && o.stamp(head) == cursor
}

// IsRepository reports whether the source's http(s) address serves a git repository.
func IsRepository(ctx context.Context, env *source.Env) (bool, error) {
	_, err := contact(ctx, env)
	if errors.Is(err, errNotGit) {
		return false, nil
	}
	return err == nil, err
}

type repository struct {
	*clone
	finder *layout.Finder
}

func (r repository) list(ctx context.Context, head string, tags []string) (*source.Listing, error) {
	trees, err := r.open(ctx, []string{head})
	// Whatever is wrong with an old clone, a new one does not have it.
	if err != nil && r.mayBeAtFault(ctx) {
		r.blobs.stop()
		if err = r.reset(ctx); err == nil {
			trees, err = r.open(ctx, []string{head})
		}
	}
	if err != nil {
		return nil, err
	}
	return r.finder.ListRepository(ctx, trees[0], &tree.Tags{Names: tags, Open: r.openTags, Fetch: r.fetchFiles})
}

func (r repository) fetchFiles(ctx context.Context, files []tree.File) error {
	return r.checked(ctx, r.fetchBlobs(ctx, files))
}

// checked returns err, and gives up the clone if that may be its cause.
func (r repository) checked(ctx context.Context, err error) error {
	if err != nil && r.mayBeAtFault(ctx) && model.AsProblem(err, "", "").Transient {
		r.condemn()
	}
	return err
}

func (r repository) openTags(ctx context.Context, names []string) ([]*tree.Tree, error) {
	if len(names) > maxTags {
		return nil, model.Problemf(model.CodeTooLarge, "", "%d tags are releases, which is over the limit of %d", len(names), maxTags).
			WithFix("narrow them with a tags pattern")
	}
	refs := make([]string, len(names))
	for i, name := range names {
		refs[i] = tagPrefix + name
	}
	trees, err := r.open(ctx, refs)
	return trees, r.checked(ctx, err)
}

// open returns the trees at refs.
func (r repository) open(ctx context.Context, refs []string) (_ []*tree.Tree, err error) {
	if len(refs) == 0 {
		return nil, nil
	}
	if err := r.fetchRefs(ctx, refs); err != nil {
		return nil, err
	}
	trees, links := make([]*tree.Tree, len(refs)), make([][]tree.File, len(refs))
	for i, ref := range refs {
		var files []tree.File
		if files, links[i], err = r.listFiles(ctx, localName(ref)); err != nil {
			return nil, err
		}
		trees[i] = tree.New(files, r.blobs.read)
		trees[i].WebURL = webURL(r.env.Source.URL, ref)
	}
	if err := r.fetchBlobs(ctx, slices.Concat(links...)); err != nil {
		return nil, err
	}
	for i, t := range trees {
		if err := follow(t, links[i]); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

// follow adds to t what links lead to. Git keeps a link's target as its content.
func follow(t *tree.Tree, links []tree.File) error {
	const longestTarget = 1024
	targets := map[string]string{}
	for _, link := range links {
		target, err := t.Read(link)
		if err != nil {
			return err
		}
		if len(target) <= longestTarget {
			targets[link.Path] = string(target)
		}
	}
	t.Follow(targets)
	return nil
}

// webURL returns where the large public hosts show the files at ref.
func webURL(address, ref string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	view, known := map[string]string{"github.com": "/blob/", "gitlab.com": "/-/blob/", "bitbucket.org": "/src/"}[u.Host]
	if !known {
		return ""
	}
	name := strings.TrimPrefix(strings.TrimPrefix(ref, tagPrefix), branchPrefix)
	return "https://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), ".git") + view + name + "/"
}
