package publish

import (
	"bytes"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/git"
	"example.com/hubd/internal/source/github"
	"example.com/hubd/internal/source/tree"
	"example.com/hubd/internal/store"
)

const (
	proofFile    = "hubd-owner.txt"
	maxProofFile = 64 << 10
)

// proofOf says where in r's source a value goes.
func proofOf(r *store.Registration, value string) model.Proof {
	src := r.Config
	src.Kind = r.Info().Kind
	proof := model.Proof{Value: value}
	switch {
	case isOCI(src):
		proof.How = "push any tag of the repository again, with the value as its name"
	case src.Kind == model.KindGit, src.Kind == model.KindGitHubReleases:
		proof.How = "commit it, as a line of " + proofFile + ", at the top of the default branch"
	case src.Kind == "":
		proof.How = "put it on a line of " + proofFile + ": at the top of a repository's default branch, or else at " + proofURL(src)
	default:
		proof.How = "serve it, as a line of text, at " + proofURL(src)
	}
	return proof
}

// proofURL returns where the proof of a source that is read over plain HTTP lies.
func proofURL(src model.Source) string {
	u, err := url.Parse(fetch.Redact(src.URL))
	if err != nil {
		return ""
	}
	if address, ok := github.FileURL(u, proofFile); ok && src.Kind == model.KindGitHubReleases {
		return address
	}
	if src.Kind == model.KindChannel {
		u = u.JoinPath(src.Path)
	}
	if tree.IsDocument(u.Path) {
		u = u.JoinPath("..")
	}
	return u.JoinPath(proofFile).String()
}

// readProofs returns the proofs that are in a source whose kind is set. An
// error means that they cannot be told, not that there are none.
func readProofs(ctx context.Context, env *source.Env) ([]string, error) {
	src := env.Source
	switch {
	case isOCI(src):
		return readTags(ctx, env)
	case src.Kind == model.KindGit:
		files, err := git.ReadFiles(ctx, env, slices.Compact([]string{proofFile, path.Join(src.Path, proofFile)})...)
		return parseProofs(bytes.Join(files, []byte("\n"))), err
	}
	data, err := env.Client.Bytes(ctx, proofURL(src), maxProofFile)
	if err == nil {
		return parseProofs(data), nil
	}
	// For a missing file, buckets answer 403, and some sites their whole front page.
	if slices.Contains([]model.Code{model.CodeNotFound, model.CodeUnauthorized, model.CodeTooLarge}, model.AsProblem(err, "", "").Code) {
		return nil, nil
	}
	return nil, err
}

func readTags(ctx context.Context, env *source.Env) ([]string, error) {
	ref, err := fetch.ParseReference(strings.ReplaceAll(env.Source.URL, "+", "_"))
	if err != nil {
		return nil, err
	}
	registry, err := env.Client.Registry()
	if err != nil {
		return nil, err
	}
	tags, err := registry.Tags(ctx, ref.Context())
	return slices.DeleteFunc(tags, func(tag string) bool { return !strings.HasPrefix(tag, proofPrefix) }), err
}

// parseProofs takes whole lines only, so that a page that quotes a proof is none.
// Dropping all but ASCII makes it blind to byte order marks, and to UTF-16.
func parseProofs(file []byte) (proofs []string) {
	text := strings.Map(func(r rune) rune {
		if r == 0 || r > '~' {
			return -1
		}
		return r
	}, string(file))
	for line := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.Trim(line, " \t\"'"); strings.HasPrefix(line, proofPrefix) {
			proofs = append(proofs, line)
		}
	}
	return proofs
}
