package install

import "strings"

const (
	fluxNamespace   = "flux-system"
	fluxSourceAPI   = "source.toolkit.fluxcd.io/v1"
	fluxInterval    = "1h"
	argoNamespace   = "argocd"
	argoThisCluster = "https://kubernetes.default.svc"
)

func (c chart) withFlux() Option {
	spec := object{
		"interval":         fluxInterval,
		"releaseName":      c.name,
		"targetNamespace":  c.namespace,
		"storageNamespace": c.namespace,
		"install":          object{"createNamespace": true, "crds": "CreateReplace"},
		"upgrade":          object{"crds": "CreateReplace"},
		"postRenderers":    []object{{"kustomize": object{"patches": annotateCRDs("helm.sh/resource-policy", "keep")}}},
	}
	if len(c.values) > 0 {
		spec["values"] = c.values
	}
	option := Option{Tool: Flux, Upgrade: Guide{Note: "Run the steps of the new version. Flux upgrades the CRDs too."}}
	var objects []object
	remove := []string{"kubectl", "delete", "--namespace", fluxNamespace, "helmrelease/" + c.name}
	switch {
	case c.archive != "":
		option.Notes = []string{"The chart is in no repository, so Flux takes it from yours. Run the steps at the root of the repository that Flux was bootstrapped from."}
		option.Steps = []Step{c.vendor(), c.commit(c.folder())}
		spec["chart"] = object{"spec": object{"chart": "./" + c.folder(), "sourceRef": object{"kind": "GitRepository", "name": fluxNamespace}}}
	case c.inRegistry():
		source := object{
			"interval":      fluxInterval,
			"url":           c.registryURL(),
			"ref":           object{"tag": strings.ReplaceAll(c.version, "+", "_")},
			"layerSelector": object{"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "operation": "copy"},
		}
		if c.plainHTTP() {
			source["insecure"] = true
		}
		objects = []object{newObject(fluxSourceAPI, "OCIRepository", fluxNamespace, c.name, source)}
		spec["chartRef"] = object{"kind": "OCIRepository", "name": c.name}
		remove = append(remove, "ocirepository/"+c.name)
	default:
		objects = []object{newObject(fluxSourceAPI, "HelmRepository", fluxNamespace, c.name, object{"interval": fluxInterval, "url": c.Repository})}
		spec["chart"] = object{"spec": object{"chart": c.Chart, "version": c.version, "sourceRef": object{"kind": "HelmRepository", "name": c.name}}}
		remove = append(remove, "helmrepository/"+c.name)
	}
	objects = append(objects, newObject("helm.toolkit.fluxcd.io/v2", "HelmRelease", fluxNamespace, c.name, spec))
	option.Steps = append(option.Steps, Step{Title: "Apply the HelmRelease, or commit it to your repository", Command: apply(objects...)})
	option.Uninstall = Guide{
		Note:  deleteResourcesFirst + " The CRDs stay.",
		Steps: []Step{{Title: "Delete the HelmRelease", Command: command(remove...)}},
	}
	return option
}

func (c chart) withArgoCD() Option {
	option := Option{
		Tool:    ArgoCD,
		Notes:   []string{"Pruning is off, since Argo CD cannot spare a chart's CRDs alone, and deleting a CRD deletes every resource of its kind."},
		Upgrade: Guide{Note: "Run the steps of the new version. Argo CD upgrades the CRDs too."},
		Uninstall: Guide{
			Note:  "Deleting the Application this way leaves all that it installed. " + deleteResourcesFirst + " Then delete its other objects, and keep the CRDs.",
			Steps: []Step{{Title: "Delete the Application", Command: command("kubectl", "delete", "--namespace", argoNamespace, "application.argoproj.io/"+c.name)}},
		},
	}
	if c.archive != "" {
		option.Notes = append(option.Notes, "The chart is in no repository, so Argo CD takes it from yours. Run the steps at the root of that repository.")
		option.Steps = []Step{c.vendor()}
		flags := []string{"--release-name", c.name}
		if len(c.values) > 0 {
			const file = "values-suggested.yaml"
			option.Steps = append(option.Steps, writeFile("Write the values", c.folder()+"/"+file, c.values))
			flags = append(flags, "--values", file)
		}
		option.Steps = append(option.Steps, c.commit(c.folder()), c.createApplication(c.folder(), c.namespace, flags...))
		return option
	}

	helm := object{"releaseName": c.name}
	if len(c.values) > 0 {
		helm["valuesObject"] = c.values
	}
	if c.inRegistry() {
		option.Notes = append(option.Notes, "Argo CD takes a Helm repository without a scheme for an OCI registry.")
	}
	option.Steps = []Step{{
		Title: "Apply the Application, or commit it to your repository",
		Command: apply(newObject("argoproj.io/v1alpha1", "Application", argoNamespace, c.name, object{
			"project":     "default",
			"source":      object{"repoURL": strings.TrimPrefix(c.Repository, ociScheme), "chart": c.Chart, "targetRevision": c.version, "helm": helm},
			"destination": object{"server": argoThisCluster, "namespace": c.namespace},
			"syncPolicy": object{
				"automated":   object{"prune": false},
				"syncOptions": []string{"CreateNamespace=true", "ServerSideApply=true", "Prune=false", "Delete=false"},
			},
		})),
	}}
	return option
}

func (c chart) folder() string { return "charts/" + c.Chart }

// vendor replaces the folder, since Helm unpacks only where there is none.
func (c chart) vendor() Step {
	return Step{Title: "Copy the chart into your repository", Command: inOrder(
		command("git", "rm", "-r", "--quiet", "--ignore-unmatch", c.folder()),
		"helm pull "+c.fetchable(c.archive)+" --untar --untardir charts",
	)}
}
