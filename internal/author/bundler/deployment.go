package bundler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

const watchVariable = "WATCH_NAMESPACE"

func podOf(d *object) fields { return fieldsAt(d.body, "spec", "template", "spec") }

func containersOf(d *object) []fields {
	return slices.Concat(listAt(podOf(d), "containers"), listAt(podOf(d), "initContainers"))
}

func accountOf(d *object) string {
	return cmp.Or(textAt(podOf(d), "serviceAccountName"), textAt(podOf(d), "serviceAccount"), "default")
}

// adaptDeployments lets the OperatorGroup say which namespaces are watched.
func (p *parts) adaptDeployments() {
	for i, d := range p.deployments {
		switch {
		case len(containersOf(d)) == 0:
			p.report(d.problemf("has no containers"))
		case slices.ContainsFunc(p.deployments[:i], func(other *object) bool { return other.Name == d.Name }):
			p.report(d.problemf("is in two namespaces, and a bundle has one"))
		case fieldsAt(d.body, "spec", "selector") == nil:
			p.report(d.problemf("has no spec.selector, which apps/v1 needs"))
		}
		for _, container := range containersOf(d) {
			for _, variable := range listAt(container, "env") {
				if textAt(variable, "name") != watchVariable {
					continue
				}
				p.watched = maps.Clone(variable)
				delete(variable, "value")
				variable["valueFrom"] = fields{"fieldRef": fields{"fieldPath": "metadata.annotations['olm.targetNamespaces']"}}
			}
		}
	}
}

func (p *parts) strategy() fields {
	var deployments []fields
	for _, d := range p.deployments {
		entry := fields{"name": d.Name, "spec": d.body["spec"]}
		if labels := fieldsAt(d.body, "metadata", "labels"); len(labels) > 0 {
			entry["label"] = labels
		}
		deployments = append(deployments, entry)
	}
	strategy := fields{"deployments": deployments}
	for key, grants := range map[string][]grant{"permissions": p.permissions, "clusterPermissions": p.clusterPermissions} {
		if len(grants) > 0 {
			strategy[key] = grants
		}
	}
	return strategy
}

type installMode struct {
	Type      v1alpha1.InstallModeType `yaml:"type"`
	Supported bool                     `yaml:"supported"`
}

// installModes claims no more than the input shows the operator to do.
func (p *parts) installModes() []installMode {
	converts := slices.ContainsFunc(p.webhooks, func(w fields) bool { return w["conversionCRDs"] != nil })
	told := p.watched != nil && !converts
	watchesAll := len(p.clusterPermissions) > 0
	if told {
		watchesAll = p.watched["valueFrom"] == nil && textAt(p.watched, "value") == ""
	}
	watchesAll = watchesAll || converts
	return []installMode{
		{v1alpha1.InstallModeTypeOwnNamespace, told || !watchesAll},
		{v1alpha1.InstallModeTypeSingleNamespace, told},
		{v1alpha1.InstallModeTypeMultiNamespace, false},
		{v1alpha1.InstallModeTypeAllNamespaces, watchesAll},
	}
}

// suggestedNamespace is the one that the input is written for, unless it is the cluster's own.
func (p *parts) suggestedNamespace() string {
	if len(p.home) == 0 || p.home[0] == "default" || strings.HasPrefix(p.home[0], "kube-") {
		return ""
	}
	return p.home[0]
}
