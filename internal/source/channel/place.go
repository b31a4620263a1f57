package channel

import (
	"context"
	"net/url"
	"path"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// A place is where a channel file lies: at base, or else in tree.
type place struct {
	file string // its path in the tree, or its address without secrets
	base *url.URL
	tree *tree.Tree
}

// address returns where ref leads, or "" if that is within the tree.
func (p place) address(ref string) string {
	u, err := url.Parse(ref)
	switch {
	case err == nil && p.base != nil:
		return p.base.ResolveReference(u).String()
	case err == nil && u.IsAbs(), p.base != nil:
		return ref
	}
	return ""
}

// path returns where ref leads within the tree.
func (p place) path(ref string) string { return path.Join(path.Dir(p.file), ref) }

// files returns the file at ref, or those below the folder at ref.
func (p place) files(ref string) []tree.File {
	if ref == "" || p.address(ref) != "" {
		return nil
	}
	return p.tree.At(p.path(ref))
}

// id changes with what the tree holds at ref.
func (p place) id(ref string) string { return tree.Stamp(p.files(ref)) }

// folder returns the path of the folder at ref.
func (p place) folder(ref string) (string, error) {
	if p.address(ref) != "" {
		return "", model.Problemf(model.CodeInvalidField, "", "the folder %s cannot be listed over HTTP", fetch.Redact(ref)).
			WithFix("register the git repository, or name a catalogImage or a Helm repository instead")
	}
	if len(p.tree.Under(p.path(ref))) == 0 {
		return "", p.missing(ref)
	}
	return p.path(ref), nil
}

func (p place) missing(ref string) error {
	return model.Problemf(model.CodeNotFound, "", "%s is not in the source", p.path(ref))
}

// content returns the file that ref leads to from p.
func (r *Reader) content(ctx context.Context, p place, ref string) ([]byte, error) {
	if address := p.address(ref); address != "" {
		return r.documents.get(ctx, address)
	}
	f, ok := p.tree.Find(p.path(ref))
	if !ok {
		return nil, p.missing(ref)
	}
	return p.tree.Read(f)
}
