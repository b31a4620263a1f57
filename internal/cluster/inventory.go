// Package cluster tells which operators a Kubernetes cluster runs, and where
// each stands. It only reads the cluster, and tells a hub nothing but the names
// of packages, their versions and images.
package cluster

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// An Inventory is what was read from a cluster or a dump. Its zero value is empty.
type Inventory struct {
	objects []object
	gaps    []string
}

// An object holds the fields that matter, of every kind that is read.
type object struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace     string
		Labels, Annotations map[string]string
	}
	Data struct{ Release string } // of Helm's Secret or ConfigMap
	Spec struct {
		Version       string // ClusterServiceVersion
		Name, Channel string // Subscription
		Namespace     string // ClusterExtension
		sources
		Destination struct{ Namespace string } // Application
		Template    struct{ Spec pod }
		pod
	}
	Status struct {
		Phase, Reason string
		InstalledCSV  string
		Install       struct {
			Bundle struct{ Name, Version string }
		}
		Sync    synced
		History []synced
	}
}

type pod struct {
	Containers []struct{ Image string }
}

// sources is where an Argo CD Application or a ClusterExtension comes from.
type sources struct {
	Source  origin
	Sources []origin
}

type origin struct {
	RepoURL, Chart, TargetRevision string
	Catalog                        struct {
		PackageName string
		Channels    []string
	}
}

type synced struct {
	sources
	Status    string
	Revision  string
	Revisions []string
}

func (o *object) is(group, kind string) bool {
	return o.Kind == kind && (group == "" && o.APIVersion == "v1" || strings.HasPrefix(o.APIVersion, group+"/"))
}

func (o *object) label(key string) string { return o.Metadata.Labels[key] }

func (o *object) String() string {
	return o.Kind + " " + strings.TrimPrefix(o.Metadata.Namespace+"/"+o.Metadata.Name, "/")
}

func (inv *Inventory) gap(format string, args ...any) {
	inv.gaps = append(inv.gaps, fmt.Sprintf(format, args...))
}

// AddDump takes in the output of kubectl get, as YAML or JSON.
func (inv *Inventory) AddDump(name string, data []byte) error {
	objects, problems := manifest.Skim(name, data)
	if len(objects) == 0 && len(problems) > 0 {
		return model.Errorf(model.ErrInvalid, "%v", problems[0])
	}
	if len(objects) == 0 && !strings.Contains(string(data), "List") {
		return model.Errorf(model.ErrInvalid, "%s holds no Kubernetes objects: make it with kubectl get … -o yaml", name)
	}
	for _, p := range problems {
		inv.gap("part of the dump was passed over: %v", p)
	}
	before := len(inv.objects)
	for _, parsed := range objects {
		o := object{APIVersion: parsed.APIVersion, Kind: parsed.Kind}
		if !o.wanted() {
			continue
		}
		// The problem itself may quote a Secret.
		if problems := parsed.Decode(&o); len(problems) > 0 {
			inv.gap("%s: part of %s cannot be read", problems[0].Place(), &o)
		}
		inv.objects = append(inv.objects, o)
	}
	if len(objects) > 0 && len(inv.objects) == before {
		inv.gap("%s holds no kind that tells of operators, such as Deployments or Helm's Secrets", name)
	}
	return nil
}

func (o *object) wanted() bool {
	for _, r := range resources {
		if o.is(r.group, r.kind) {
			return true
		}
	}
	return o.is("", "Pod")
}

// Evidence is how an operator's version is known.
type Evidence string

// The kinds of evidence. All but an image are an installer's own record.
const (
	FromHelm   Evidence = "helm"
	FromOLMv0  Evidence = "olm-v0"
	FromOLMv1  Evidence = "olm-v1"
	FromArgoCD Evidence = "argocd"
	FromImage  Evidence = "image"
)

// A record is what an installer has noted of one installation.
type record struct {
	Operator
	// The rest helps to find its package in the hub.
	method      model.Method
	bundle      string
	repository  string
	description string
}

// A workload may be an operator that no installer has recorded.
type workload struct {
	object    string
	namespace string
	// home is the namespace of its Helm release, if it has one.
	home   string
	chart  string // Helm's label: name-version
	csv    string // the Object of the OLM v0 operator that owns it
	images []string
}

func (inv *Inventory) workloads() []workload {
	var all []workload
	for _, o := range inv.objects {
		w := workload{object: o.String(), namespace: o.Metadata.Namespace, chart: o.label("helm.sh/chart")}
		w.home = cmp.Or(o.Metadata.Annotations["meta.helm.sh/release-namespace"], w.namespace)
		w.csv = csvObject(w.namespace, o.label("olm.owner"))
		for _, containers := range []pod{o.Spec.Template.Spec, o.Spec.pod} {
			for _, c := range containers.Containers {
				if c.Image != "" {
					w.images = append(w.images, c.Image)
				}
			}
		}
		if len(w.images) > 0 {
			all = append(all, w)
		}
	}
	return all
}
