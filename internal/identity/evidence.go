package identity

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/hubd/internal/model"
)

// maxEvidence bounds what one package can add to every later comparison.
const maxEvidence = 500

// Evidence is what a package's releases show of the operator behind it.
type Evidence struct {
	CRDs        []string `json:"crds,omitempty"`
	Controllers []string `json:"controllers,omitempty"` // image repositories
}

// Add takes in a release, and reports whether it showed anything new.
func (e *Evidence) Add(r *model.Release) bool {
	before := len(e.CRDs) + len(e.Controllers)
	for _, crd := range r.CRDs {
		e.CRDs = insert(e.CRDs, crd.Name)
	}
	for _, repository := range controllers(r) {
		e.Controllers = insert(e.Controllers, repository)
	}
	return len(e.CRDs)+len(e.Controllers) > before
}

func insert(sorted []string, s string) []string {
	if i, found := slices.BinarySearch(sorted, s); !found && len(sorted) < maxEvidence {
		return slices.Insert(sorted, i, s)
	}
	return sorted
}

// sidecar matches the names of containers that serve a controller.
var sidecar = regexp.MustCompile(`proxy|sidecar|exporter|reloader`)

// controllers returns the images that are the operator itself. Where some are
// named like the package, the others belong to operators that it only bundles.
func controllers(r *model.Release) []string {
	var repositories []string
	best := 0
	for _, w := range r.Workloads {
		if strings.HasSuffix(w.Kind, "Job") {
			continue
		}
		running := slices.DeleteFunc(slices.Clone(w.Containers), func(c model.Container) bool { return c.Init || c.Image == "" })
		for _, c := range running {
			repository := model.ParseImage(c.Image).Repository
			base := path.Base(repository)
			if len(running) > 1 && sidecar.MatchString(c.Name+" "+base) && !strings.Contains(base, "operator") {
				continue
			}
			switch likeness := sharedWords(r.Name, repository); {
			case likeness > best:
				repositories, best = []string{repository}, likeness
			case likeness == best:
				repositories = append(repositories, repository)
			}
		}
	}
	return repositories
}

var genericWords = []string{"operator", "controller", "manager", "chart", "helm", "community", "kubernetes", "kube", "k8s"}

// sharedWords counts the distinctive words of a package's name in an image's.
func sharedWords(name, repository string) int {
	shared := 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), unicode.IsPunct) {
		if !slices.Contains(genericWords, word) && strings.Contains(repository, word) {
			shared++
		}
	}
	return shared
}
