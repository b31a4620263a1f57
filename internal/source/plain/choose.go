package plain

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/manifest"
)

// A Summary says what kinds of object a file holds. The zero value is that of a
// file that is no manifest.
type Summary struct {
	crds                      []string
	workload, rbac, namespace bool
	builtIn, custom           bool
	// names holds the stems of what its controllers are called.
	names []string
	// broken marks a file that looks like an operator's manifest, but does not parse.
	broken bool
}

// Summarize looks into a file that may be a manifest.
func Summarize(data []byte) Summary {
	objects, problems := manifest.Skim("", data)
	if len(problems) == 0 {
		return summarize(objects)
	}
	isTemplate := bytes.Contains(data, []byte("{{")) && len(objects) < len(problems)
	if isTemplate || !bytes.Contains(data, []byte("apiVersion")) {
		return Summary{}
	}
	s := summarize(objects)
	s.broken = true
	s.workload = s.workload || bytes.Contains(data, []byte("containers:"))
	s.rbac = s.rbac || bytes.Contains(data, []byte("roleRef:"))
	return s
}

func summarize(objects []manifest.Object) Summary {
	var s Summary
	for _, o := range objects {
		group := o.Group()
		switch {
		case o.Kind == manifest.KindCRD:
			s.crds = append(s.crds, o.Name)
		case isController(o):
			s.workload = true
			s.names = append(s.names, stem(o.Name), stem(o.Namespace), stem(label(o, "part-of")), stem(label(o, "name")))
		case o.Kind == "Namespace":
			s.namespace = true
		case o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding":
			s.rbac = true
		case o.Name != "" && (!strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")):
			s.builtIn = true
		default:
			s.custom = true
		}
	}
	return s
}

func isController(o manifest.Object) bool {
	return o.Kind == "Deployment" || o.Kind == "StatefulSet" || o.Kind == "DaemonSet"
}

// Complete reports whether the file needs no other beside it.
func (s Summary) Complete() bool { return s.Standalone() && len(s.crds) > 0 }

// Standalone reports whether the file holds a controller with its permissions.
func (s Summary) Standalone() bool { return s.workload && s.rbac }

// IsCalled reports whether the file's controller, its namespace or its labels
// have that name, words such as "operator" aside.
func (s Summary) IsCalled(name string) bool {
	return stem(name) != "" && slices.Contains(s.names, stem(name))
}

var roleSuffix = regexp.MustCompile(`((^|-)(operator|controller|manager|system|default))+$`)

func stem(name string) string { return roleSuffix.ReplaceAllString(strings.ToLower(name), "") }

// Choose returns the names, sorted, of the files that install an operator
// together: the likeliest one that holds a controller, and those that add what
// it lacks. Variants of it and sample resources are left out. It returns nil
// where files hold no operator.
func Choose(files map[string]Summary) []string {
	var names []string
	for name := range files {
		names = append(names, name)
	}
	slices.SortFunc(names, CompareNames)
	var best string
	for _, name := range names {
		if s := files[name]; s.workload && (best == "" || s.Standalone() && !files[best].Standalone()) {
			best = name
		}
	}
	if best == "" {
		return nil
	}
	main := files[best]
	chosen, crds, granted := []string{best}, slices.Clone(main.crds), main.rbac
	for _, name := range names {
		s := files[name]
		addsCRDs := len(main.crds) == 0 && len(s.crds) > 0 && !slices.Contains(crds, s.crds[0])
		supports := !main.rbac && len(s.crds) == 0 && !s.custom && (s.rbac || s.namespace || s.builtIn || s.broken)
		if !s.workload && (addsCRDs || supports) {
			chosen, crds, granted = append(chosen, name), append(crds, s.crds...), granted || s.rbac
		}
	}
	if !granted && len(crds) == 0 {
		return nil
	}
	slices.Sort(chosen)
	return chosen
}

// CompareNames puts first the file that is likeliest to be the usual install:
// the one called so, and else the shortest, since variants add a word.
func CompareNames(a, b string) int {
	rank := func(name string) int {
		if IsInstallName(name) {
			return 0
		}
		return len(path.Base(name))
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// IsInstallName reports whether a file is called install, as Kubebuilder's manifest is.
func IsInstallName(name string) bool {
	return strings.EqualFold(strings.TrimSuffix(path.Base(name), path.Ext(name)), "install")
}

// Empty reports whether no object could be read from the file.
func (s Summary) Empty() bool {
	return len(s.crds) == 0 && !s.workload && !s.rbac && !s.namespace && !s.builtIn && !s.custom
}
