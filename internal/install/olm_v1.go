package install

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

const olmV1API = "olm.operatorframework.io/v1"

func (b bundle) withOLMv1() Option {
	release := &b.Release.Release
	if reason := cmp.Or(olmV1Obstacle(release), b.catalogObstacle()); reason != "" {
		return Option{Tool: OLMv1, Unavailable: reason}
	}
	installer, catalog := b.name+"-installer", objectName(b.Ref.Source+"-"+b.name)
	notes := slices.Concat(b.scopeNotes(), apiNotes(release), b.pullNotes(), []string{
		"Before v1.11.0, OLM installs as the service account " + installer + ". Grant it the right to manage the bundle's objects, and all the rights that the operator gets. " +
			"For a trial, this grants everything: `" + command("kubectl", "create", "clusterrolebinding", installer, "--clusterrole", "cluster-admin", "--serviceaccount", b.namespace+":"+installer) + "`.",
	})
	if len(release.Webhooks) > 0 {
		notes = append(notes, "The bundle has webhooks, which need OLM v1.6.0 or later.")
	}
	if mayUseOperatorConditions(release) {
		notes = append(notes, "The operator asks for rights on OperatorConditions, which OLM v1 does not have. It works only if it can do without them.")
	}

	image := object{"ref": b.catalog}
	if b.catalogMayMove() {
		image["pollIntervalMinutes"] = 30
	}
	wanted := object{
		"packageName": b.pkg,
		"version":     strings.TrimPrefix(release.Version, "v"),
		"selector":    object{"matchLabels": object{"olm.operatorframework.io/metadata.name": catalog}},
	}
	if b.channel != "" {
		wanted["channels"] = []string{b.channel}
	}
	return Option{
		Tool:  OLMv1,
		Notes: notes,
		Steps: []Step{createNamespace(b.namespace), {Title: "Add the catalog and the extension", Command: apply(
			newObject("v1", "ServiceAccount", b.namespace, installer, nil),
			newObject(olmV1API, "ClusterCatalog", "", catalog, object{"source": object{"type": "Image", "image": image}}),
			newObject(olmV1API, "ClusterExtension", "", b.name, object{
				"namespace":      b.namespace,
				"serviceAccount": object{"name": installer},
				"source":         object{"sourceType": "Catalog", "catalog": wanted},
			}),
		)}},
		Upgrade: Guide{Note: "Run the steps of the new version. OLM refuses a version that the catalog does not offer as a successor, and a CRD change that is not safe."},
		Uninstall: Guide{
			Note:  deleteResourcesFirst + " OLM v1 deletes the CRDs too, with every resource of their kinds.",
			Steps: []Step{{Title: "Delete the extension", Command: command("kubectl", "delete", "clusterextension/"+b.name, "clustercatalog/"+catalog)}},
		},
	}
}

func olmV1Obstacle(release *model.Release) string {
	switch {
	case !supports(release.OLM, allNamespaces):
		return "OLM v1 installs only operators that can watch all namespaces, which this one cannot."
	case release.OLM.OwnsAPIServices:
		return "OLM v1 cannot install an operator that serves an aggregated API."
	case len(release.Dependencies) > 0:
		return "OLM v1 refuses bundles that declare dependencies. This one needs " + dependencyNames(release) + "."
	}
	return removedAPI(release)
}

func mayUseOperatorConditions(release *model.Release) bool {
	return slices.ContainsFunc(release.Permissions, func(p model.Permission) bool {
		return slices.ContainsFunc(p.Rules, func(r model.Rule) bool { return slices.Contains(r.Resources, "operatorconditions") })
	})
}
