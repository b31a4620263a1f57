package install

import (
	"slices"
	"strings"
)

const (
	olmV0API = "operators.coreos.com/v1alpha1"
	// Before this version, extractContent cannot be relied on for an image that has no cache.
	extractContentSince = "v0.35.0"
)

func (b bundle) withOLMv0() Option {
	olm := b.Release.OLM
	if !hasInstallMode(olm) {
		return Option{Tool: OLMv0, Unavailable: noInstallMode}
	}
	notes := slices.Concat(b.scopeNotes(), apiNotes(&b.Release.Release))
	if reason := b.catalogObstacle(); reason != "" {
		if olm.Image == "" || strings.HasPrefix(olm.Image, "-") {
			return Option{Tool: OLMv0, Unavailable: reason}
		}
		return b.runBundle(notes)
	}
	notes = append(notes, b.pullNotes()...)
	if b.hubCatalog {
		notes = append(notes, "The catalog is this hub's, and needs OLM "+extractContentSince+" or later. For an earlier OLM, build an image of it with "+
			"`opm render` and `opm generate dockerfile`, name that image, and leave out grpcPodConfig.")
	}
	if b.Release.Bundle == "" {
		notes = append(notes, "The hub does not know the bundle's name in the catalog, so OLM plans the newest version. Read the plan before you approve it.")
	}

	approve := b.approve()
	return Option{
		Tool:  OLMv0,
		Notes: append(notes, "Manual approval holds the operator at this version. It also applies to other operators in the namespace."),
		Steps: append(b.createNamespaces(),
			Step{Title: "Add an OperatorGroup, unless the namespace has one", Command: b.ensureOperatorGroup()},
			Step{Title: "Add the catalog and subscribe", Command: apply(b.catalogSource(), b.subscription())},
			approve),
		Upgrade: Guide{
			Note:  "OLM plans each upgrade that the channel offers, one at a time, and waits for approval. Repeat this until the version is reached.",
			Steps: []Step{approve},
		},
		Uninstall: Guide{
			Note: deleteResourcesFirst + " The CRDs stay.",
			Steps: []Step{{Title: "Delete the subscription and the operator", Command: inOrder(
				`csv="$(`+b.subscriptionStatus("installedCSV")+`)"`,
				command("kubectl", "delete", "--namespace", b.namespace, b.subscriptionRef(), "catalogsource/"+b.catalogSourceName())+` ${csv:+"clusterserviceversion/$csv"}`,
			)}},
		},
	}
}

func (b bundle) catalogSourceName() string { return b.name + "-catalog" }

// subscriptionRef names the group, since other projects have a Subscription too.
func (b bundle) subscriptionRef() string { return "subscription.operators.coreos.com/" + b.name }

func (b bundle) subscriptionStatus(field string) string {
	return command("kubectl", "get", b.subscriptionRef(), "--namespace", b.namespace, "--output", "jsonpath={.status."+field+"}")
}

// catalogSource lies in the operator's namespace, since distributions differ
// in where they keep global catalogs.
func (b bundle) catalogSource() object {
	spec := object{"sourceType": "grpc", "image": b.catalog}
	if b.catalogMayMove() {
		spec["updateStrategy"] = object{"registryPoll": object{"interval": "30m"}}
	}
	if b.hubCatalog {
		spec["grpcPodConfig"] = object{"extractContent": object{"catalogDir": "/configs"}, "securityContextConfig": "restricted"}
	}
	return newObject(olmV0API, "CatalogSource", b.namespace, b.catalogSourceName(), spec)
}

// ensureOperatorGroup never adds a second one, which would fail every operator
// in the namespace.
func (b bundle) ensureOperatorGroup() string {
	spec := object{}
	if b.watched != nil {
		spec["targetNamespaces"] = b.watched
	}
	return command("kubectl", "get", "operatorgroups", "--namespace", b.namespace, "--output", "name") + " | grep -q . ||\n  " +
		apply(newObject("operators.coreos.com/v1", "OperatorGroup", b.namespace, b.name, spec))
}

func (b bundle) subscription() object {
	spec := object{"name": b.pkg, "source": b.catalogSourceName(), "sourceNamespace": b.namespace, "installPlanApproval": "Manual"}
	if b.Release.Bundle != "" {
		spec["channel"], spec["startingCSV"] = b.channel, b.Release.Bundle
	}
	return newObject(olmV0API, "Subscription", b.namespace, b.name, spec)
}

func (b bundle) approve() Step {
	return Step{Title: "Approve the install plan", Command: inOrder(
		command("kubectl", "wait", b.subscriptionRef(), "--namespace", b.namespace, "--for", "condition=InstallPlanPending", "--timeout", "5m"),
		`plan="$(`+b.subscriptionStatus("installPlanRef.name")+`)"`,
		`kubectl patch installplan "$plan" `+command("--namespace", b.namespace, "--type", "merge", "--patch", `{"spec":{"approved":true}}`),
	)}
}

// runBundle has operator-sdk make a catalog of the one bundle, in the cluster.
func (b bundle) runBundle(notes []string) Option {
	image, mode := b.Release.OLM.Image, allNamespaces
	switch {
	case len(b.watched) > 1:
		mode = multiNamespace + "=" + strings.Join(b.watched, ",")
	case slices.Contains(b.watched, b.namespace):
		mode = ownNamespace
	case b.watched != nil:
		mode = singleNamespace + "=" + b.watched[0]
	}
	sdk := func(title string, args ...string) []Step {
		return []Step{{Title: title, Command: "operator-sdk " + command(append(args, "--namespace", b.namespace)...)}}
	}
	return Option{
		Tool:      OLMv0,
		Notes:     append(notes, "No catalog holds this release, so operator-sdk makes one from the bundle image. That suits a trial: it gets no upgrades by itself."),
		Steps:     append(b.createNamespaces(), sdk("Run the bundle", "run", "bundle", image, "--install-mode", mode)...),
		Upgrade:   Guide{Note: "The bundle must replace or skip the installed one.", Steps: sdk("Upgrade the bundle", "run", "bundle-upgrade", image)},
		Uninstall: Guide{Note: deleteResourcesFirst + " The CRDs stay.", Steps: sdk("Remove the operator", "cleanup", "--delete-all=false", "--delete-operator-groups", b.Ref.Name)},
	}
}
