package install

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/hubd/internal/format/manifest"
)

// withGitOps returns the options for Flux and Argo CD. Neither reads plain
// manifests from an address, so the steps copy them into the user's repository.
func (t target) withGitOps(m manifests) []Option {
	fluxNote := "Run the steps in your repository, in the folder that Flux reconciles."
	argoNote := "Run the steps at the root of your repository, logged in with argocd."
	upgrade := Guide{Note: "Run the steps of the new version."}
	kept := " The CRDs and the namespaces are marked to stay."
	return []Option{{
		Tool:      Flux,
		Notes:     slices.Concat([]string{fluxNote}, m.notes),
		Steps:     t.kustomization(m, "kustomize.toolkit.fluxcd.io/prune", "disabled"),
		Upgrade:   upgrade,
		Uninstall: Guide{Note: deleteResourcesFirst + " Then remove the folder " + t.name + " from your repository." + kept},
	}, {
		Tool:  ArgoCD,
		Notes: slices.Concat([]string{argoNote}, m.notes),
		Steps: append(t.kustomization(m, "argocd.argoproj.io/sync-options", "Prune=false,Delete=false"),
			t.createApplication(t.name, cmp.Or(m.namespace, "default"), "--auto-prune")),
		Upgrade: upgrade,
		Uninstall: Guide{
			Note:  deleteResourcesFirst + kept,
			Steps: []Step{{Title: "Delete the Application", Command: command("argocd", "app", "delete", t.name)}},
		},
	}}
}

// kustomization commits a folder with the manifests, where the annotation
// protects from pruning whatever takes other things with it when deleted.
func (t target) kustomization(m manifests, annotation, value string) []Step {
	fetch := []string{command("mkdir", "-p", t.name)}
	var resources []string
	for i, address := range m.addresses {
		resources = append(resources, fmt.Sprintf("manifests-%d.yaml", i+1))
		fetch = append(fetch, command("curl", "--fail", "--silent", "--show-error", "--location", "--globoff", "--output", t.name+"/"+resources[i])+" "+address)
	}
	steps := []Step{{Title: "Copy the manifests into your repository", Command: inOrder(fetch...)}}

	if len(m.missingNamespaces) > 0 {
		var namespaces []object
		for _, name := range m.missingNamespaces {
			namespaces = append(namespaces, newObject("v1", "Namespace", "", name, nil))
		}
		resources = append(resources, "namespaces.yaml")
		steps = append(steps, writeFile("Add the namespace", t.name+"/namespaces.yaml", namespaces...))
	}
	kustomization := object{
		"apiVersion": "kustomize.config.k8s.io/v1beta1",
		"kind":       "Kustomization",
		"resources":  resources,
		"patches":    append(annotateCRDs(annotation, value), annotate("v1", "Namespace", annotation, value)),
	}
	if m.namespace != "" {
		kustomization["namespace"] = m.namespace
	}
	return append(steps, writeFile("Protect the CRDs from pruning", t.name+"/kustomization.yaml", kustomization), t.commit(t.name))
}

func annotateCRDs(key, value string) []object {
	return []object{annotate("apiextensions.k8s.io/v1", manifest.KindCRD, key, value)}
}

// annotate returns a Kustomize patch for all objects of a kind.
func annotate(apiVersion, kind, key, value string) object {
	patch := object{"apiVersion": apiVersion, "kind": kind, "metadata": object{"name": "all", "annotations": object{key: value}}}
	return object{"target": object{"kind": kind}, "patch": toYAML(patch)}
}

func writeFile(title, path string, objects ...object) Step {
	return Step{Title: title, Command: withInput("cat > "+quote(path), objects...)}
}

func (t target) commit(folder string) Step {
	return Step{Title: "Commit and push", Command: inOrder(
		command("git", "add", folder),
		command("git", "commit", "--message", "Install "+t.name+" "+t.Release.Version, folder),
		"git push",
	)}
}

func (t target) createApplication(folder, namespace string, flags ...string) Step {
	return Step{Title: "Create the Application", Command: continued(
		command("argocd", "app", "create", t.name, "--upsert", "--path", folder)+` --repo "$(git remote get-url origin)"`,
		command("--dest-server", argoThisCluster, "--dest-namespace", namespace),
		"--sync-option CreateNamespace=true --sync-option ServerSideApply=true",
		command(slices.Concat([]string{"--sync-policy", "automated"}, flags)...),
	)}
}
