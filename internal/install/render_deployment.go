package install

import (
	"maps"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

func (r *renderer) addDeployments() {
	for _, deployment := range r.csv.Spec.Install.Spec.DeploymentSpecs {
		spec := deployment.Spec
		spec.RevisionHistoryLimit = new(int32(1))
		spec.Template.Annotations = r.podAnnotations(spec.Template.Annotations)
		pod := &spec.Template.Spec
		if slices.ContainsFunc(r.csv.Spec.WebhookDefinitions, func(w v1alpha1.WebhookDescription) bool { return w.DeploymentName == deployment.Name }) {
			mountCertificate(pod, certificateName(deployment.Name))
		}
		for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
			for i := range containers {
				// A server-side apply refuses the repeats that OLM's plain create lets through.
				containers[i].Env = withoutRepeats(containers[i].Env, func(v corev1.EnvVar) string { return v.Name })
			}
		}
		o := newObject("apps/v1", "Deployment", r.namespace, deployment.Name, plain(&spec))
		setTexts(fieldsAt(o, "metadata"), "labels", deployment.Label)
		fieldsAt(fieldsAt(o, "metadata"), "labels")[versionLabel] = r.version
		r.add(o)
	}
}

// podAnnotations adds those of the CSV, as OLM does: operators read them, and
// above all the namespaces to watch, through the downward API.
func (r *renderer) podAnnotations(own map[string]string) map[string]string {
	annotations := map[string]string{}
	for key, value := range r.csv.Metadata.Annotations {
		if key != "alm-examples" && len(content.IsLabelKey(key)) == 0 {
			annotations[key] = value
		}
	}
	maps.Copy(annotations, own)
	annotations["olm.operatorNamespace"] = r.namespace
	annotations["olm.targetNamespaces"] = strings.Join(r.watched, ",")
	return annotations
}

// withoutRepeats keeps, of the items with one key, the last, in the place of the first.
func withoutRepeats[T any](items []T, key func(T) string) []T {
	var kept []T
	places := map[string]int{}
	for _, item := range items {
		if i, seen := places[key(item)]; seen {
			kept[i] = item
		} else {
			places[key(item)], kept = len(kept), append(kept, item)
		}
	}
	return kept
}

// certificateMounts are the two places where OLM promises the certificate.
var certificateMounts = []struct{ volume, path, file string }{
	{"webhook-cert", "/tmp/k8s-webhook-server/serving-certs", "tls"},
	{"apiservice-cert", "/apiserver.local.config/certificates", "apiserver"},
}

// mountCertificate replaces what the publisher mounts in those places: most
// often a Secret that only its other ways of installing create.
func mountCertificate(pod *corev1.PodSpec, secret string) {
	for _, place := range certificateMounts {
		replaced := []string{place.volume}
		for i := range pod.Containers {
			mounts := &pod.Containers[i].VolumeMounts
			*mounts = slices.DeleteFunc(*mounts, func(m corev1.VolumeMount) bool {
				if strings.TrimRight(m.MountPath, "/") != place.path {
					return false
				}
				replaced = append(replaced, m.Name)
				return true
			})
			*mounts = append(*mounts, corev1.VolumeMount{Name: place.volume, MountPath: place.path, ReadOnly: true})
		}
		pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool {
			return v.Name == place.volume || slices.Contains(replaced, v.Name) && !isMounted(pod, v.Name)
		})
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: place.volume, Secret: &corev1.SecretVolumeSource{
			SecretName: secret,
			Items:      []corev1.KeyToPath{{Key: corev1.TLSCertKey, Path: place.file + ".crt"}, {Key: corev1.TLSPrivateKeyKey, Path: place.file + ".key"}},
		}})
	}
}

func isMounted(pod *corev1.PodSpec, volume string) bool {
	return slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume })
	})
}
