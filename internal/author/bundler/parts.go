package bundler

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/author/validate"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
)

const (
	kindDeployment = "Deployment"
	kindAccount    = "ServiceAccount"
	kindSecret     = "Secret"
	kindService    = "Service"
)

// otherWorkloads are those that OLM cannot run, and an operator is not whole without.
var otherWorkloads = []string{"StatefulSet", "DaemonSet", "DeploymentConfig", "ReplicaSet", "ReplicationController", "CronJob", "Job", "Pod"}

// parts is the input, sorted by where it goes in a bundle.
type parts struct {
	*generator
	// rest holds the objects that have no place yet. In the end, they get a file each.
	rest []*object
	// home holds the namespaces that stand for whichever OLM installs into.
	home []string

	deployments, examples, csvs     []*object
	permissions, clusterPermissions []grant
	webhooks                        []fields
	// watched is the input's WATCH_NAMESPACE, if it has one.
	watched fields
}

func (g *generator) split() *parts {
	p := &parts{generator: g, rest: slices.Clone(g.input.objects)}
	p.csvs = p.take(ofKind(olm.KindCSV))
	p.take(ofKind("Namespace"))
	for _, o := range p.take(ofKind(otherWorkloads...)) {
		g.report(o.problemf("cannot be in a bundle: OLM runs only Deployments").WithFix("have the operator create it, and leave it out with --exclude %s", o.id()))
	}
	if p.deployments = p.take(ofKind(kindDeployment)); len(p.deployments) == 0 {
		g.report(model.Problemf(model.CodeNothingFound, strings.Join(g.options.From, ", "), "the input holds no Deployment, so OLM would have nothing to run"))
		return p
	}
	p.findHome()
	p.takeExamples()
	p.takePermissions()
	p.takeWebhooks()
	p.adaptDeployments()
	p.vetRest()
	return p
}

func ofKind(kinds ...string) func(*object) bool {
	return func(o *object) bool { return slices.Contains(kinds, o.Kind) }
}

// take moves the objects that match out of the rest.
func (p *parts) take(match func(*object) bool) (taken []*object) {
	p.rest = slices.DeleteFunc(p.rest, func(o *object) bool {
		matches := match(o)
		if matches {
			taken = append(taken, o)
		}
		return matches
	})
	return taken
}

// all returns the rest's objects of some kinds.
func (p *parts) all(kinds ...string) []*object {
	return slices.DeleteFunc(slices.Clone(p.rest), func(o *object) bool { return !ofKind(kinds...)(o) })
}

func (p *parts) find(kind, name string) *object {
	if i := slices.IndexFunc(p.rest, func(o *object) bool { return o.Kind == kind && o.Name == name }); i >= 0 {
		return p.rest[i]
	}
	return nil
}

func (p *parts) drop(o *object) { p.take(func(other *object) bool { return other == o }) }

// findHome goes by the Deployments, or where they name no namespace, by the
// bindings of their service accounts.
func (p *parts) findHome() {
	for _, d := range p.deployments {
		namespaces := []string{d.Namespace}
		for _, binding := range p.all(bindingKinds...) {
			for _, subject := range listAt(binding.body, "subjects") {
				if d.Namespace == "" && textAt(subject, "name") == accountOf(d) {
					namespaces = append(namespaces, textAt(subject, "namespace"))
				}
			}
		}
		for _, namespace := range namespaces {
			if !p.isHome(namespace) {
				p.home = append(p.home, namespace)
			}
		}
	}
	if len(p.home) > 1 {
		p.report(model.Warningf(model.CodeInvalidManifest, p.deployments[0].Path, "the input runs in %s, and OLM puts it all in one namespace", strings.Join(p.home, " and ")))
	}
}

func (p *parts) isHome(namespace string) bool {
	return namespace == "" || slices.Contains(p.home, namespace)
}

func (p *parts) takeExamples() {
	crds := p.all(manifest.KindCRD)
	p.examples = p.take(func(o *object) bool {
		return slices.ContainsFunc(crds, func(crd *object) bool {
			return o.Group() == textAt(crd.body, "spec", "group") && o.Kind == textAt(crd.body, "spec", "names", "kind")
		})
	})
}

// vetRest leaves out what OLM cannot install, or would install to another effect.
func (p *parts) vetRest() {
	for _, o := range p.input.standIns {
		p.report(o.warningf("is left out: the chart may fill it by chance, and a bundle is the same for all").WithFix("have the operator create it, or give it as a file of its own"))
	}
	seen := map[string]bool{}
	p.take(func(o *object) bool {
		switch {
		case !validate.Supported(o.Kind):
			p.report(o.warningf("is left out: OLM cannot install its kind"))
			return true
		case o.Name == "":
			p.report(o.problemf("has no name"))
		case seen[o.id()]:
			p.report(o.problemf("is in two namespaces, and a bundle has one").WithFix("rename one, or leave it out with --exclude"))
		case !p.isHome(o.Namespace) && len(p.home) > 0 && !strings.HasPrefix(o.Kind, "Cluster") && o.Kind != manifest.KindCRD:
			p.report(o.warningf("moves from %s to the operator's namespace", o.Namespace))
		}
		if o.Kind == kindSecret && len(fieldsAt(o.body, "data"))+len(fieldsAt(o.body, "stringData")) > 0 {
			p.report(o.warningf("is readable by anyone who has the bundle").WithFix("if it is a secret, leave it out with --exclude %s", o.id()))
		}
		seen[o.id()] = true
		return false
	})
	slices.SortFunc(p.rest, func(a, b *object) int { return cmp.Compare(a.id(), b.id()) })
}
