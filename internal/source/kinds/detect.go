package kinds

import (
	"context"
	"io"
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/git"
	"example.com/hubd/internal/source/github"
	"example.com/hubd/internal/source/helmrepo"
	"example.com/hubd/internal/source/olmcatalog"
	"example.com/hubd/internal/source/tree"
)

// headSize is how much of a document is read to tell what it is.
const headSize = 64 << 10

var (
	channelMark = regexp.MustCompile(`(?i)apiVersion["']?\s*:\s*["']?hubd\\?/|(?m)^kind: *Operator\s*$`)
	indexMark   = regexp.MustCompile(`(?m)^["']?entries["']?\s*:|"entries"\s*:\s*\{`)
)

// Detect tells the kind of a source from its address and from what that serves.
// The error is a [model.Problem].
func Detect(ctx context.Context, env *source.Env) (model.SourceKind, error) {
	src := env.Source
	if src.Local() {
		return detectLocal(src)
	}
	if strings.HasPrefix(src.URL, fetch.OCIScheme) {
		if charts, err := helmrepo.HoldsCharts(ctx, env); err != nil {
			return "", err
		} else if charts {
			return model.KindHelm, nil
		}
		return model.KindOLMCatalog, nil
	}
	u, err := url.Parse(src.URL)
	switch {
	case err != nil || !model.IsWebURL(src.URL):
		return "", model.Problemf(model.CodeInvalidSource, fetch.Redact(src.URL), "the hub reads https, http and oci addresses")
	case len(src.Assets) > 0:
		return model.KindGitHubReleases, nil
	case path.Ext(strings.TrimRight(u.Path, "/")) == ".git" || src.Ref != "":
		return model.KindGit, nil
	case path.Base(u.Path) == channel.FileName:
		return model.KindChannel, nil
	case github.Names(u) && strings.TrimPrefix(u.Host, "api.") == "github.com":
		return model.KindGitHubReleases, nil
	}
	return probe(ctx, env, u)
}

func detectLocal(src model.Source) (model.SourceKind, error) {
	place, err := tree.LocalPath(src)
	if err != nil {
		return "", err
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(place, name))
		return err == nil
	}
	info, err := os.Stat(place)
	switch {
	case err != nil:
		return "", model.Problemf(model.CodeNotFound, filepath.Base(place), "the hub's machine has no such folder or file").
			WithFix("a path starts at the sources file, and an address with https:// or oci://").AsTransient()
	case !info.IsDir() && strings.HasPrefix(info.Name(), "hubd."):
		return model.KindChannel, nil
	case !info.IsDir():
		return detectFile(place)
	case has("HEAD") && has("objects"), src.Ref != "", src.Tags != "", has(".git") && strings.HasPrefix(src.URL, "file://"):
		return model.KindGit, nil
	}
	return model.KindDir, nil
}

func detectFile(place string) (model.SourceKind, error) {
	file, err := os.Open(place)
	if err != nil {
		return "", model.Problemf(model.CodeUnreachable, filepath.Base(place), "the file cannot be opened").AsTransient()
	}
	defer file.Close()
	if kind, err := sniff(file); err == nil && kind != "" && kind != model.KindHelm {
		return kind, nil
	}
	return "", model.Problemf(model.CodeInvalidSource, filepath.Base(place), "the file is neither a hubd.yaml nor a catalog").WithFix("name the folder that holds it")
}

// sniff returns "" for a document of no known kind.
func sniff(document io.Reader) (model.SourceKind, error) {
	head, err := io.ReadAll(io.LimitReader(document, headSize))
	switch {
	case err != nil:
		return "", err
	case channelMark.Match(head):
		return model.KindChannel, nil
	case olmcatalog.Holds(head):
		return model.KindOLMCatalog, nil
	case indexMark.Match(head):
		return model.KindHelm, nil
	}
	return "", nil
}

// probe asks for what each kind would serve. A failure other than "not found"
// is reported where nothing is found, since it may be what hid the answer.
func probe(ctx context.Context, env *source.Env, u *url.URL) (model.SourceKind, error) {
	at := func(address *url.URL) func() (model.SourceKind, error) {
		return func() (model.SourceKind, error) {
			resp, err := env.Client.Get(ctx, address.String(), nil, math.MaxInt64)
			if err != nil {
				return "", err
			}
			defer resp.Body.Close()
			return sniff(resp.Body)
		}
	}
	asGit := func() (model.SourceKind, error) {
		if ok, err := git.IsRepository(ctx, env); !ok {
			return "", err
		}
		return model.KindGit, nil
	}
	asGitHub := func() (model.SourceKind, error) {
		if ok, err := github.Serves(ctx, env); !ok {
			return "", err
		}
		return model.KindGitHubReleases, nil
	}
	probes := []func() (model.SourceKind, error){asGit, at(u.JoinPath(env.Source.Path, channel.FileName)), at(u.JoinPath("index.yaml")), at(u), asGitHub}
	if tree.IsDocument(u.Path) {
		probes = []func() (model.SourceKind, error){at(u)}
	}
	var failure error
	for _, ask := range probes {
		kind, err := ask()
		if kind != "" {
			return kind, nil
		}
		if err != nil && failure == nil && (len(probes) == 1 || model.AsProblem(err, "", "").Code != model.CodeNotFound) {
			failure = err
		}
	}
	if failure != nil {
		return "", failure
	}
	return "", model.Problemf(model.CodeInvalidSource, fetch.Redact(u.String()), "it serves no git repository, Helm index, catalog, hubd.yaml or GitHub releases").
		WithFix("check the address, or set kind").AsTransient()
}
