package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	pageSize    = "200"
	pageTimeout = time.Minute
	// helmInUse leaves out the past revisions of Helm's releases, which are most of the bytes.
	helmInUse = "owner=helm,status notin (superseded,uninstalled)"

	olmV0Group = "operators.coreos.com"
	olmV1Group = "olm.operatorframework.io"
	argoGroup  = "argoproj.io"
)

type resource struct {
	group, version, plural, kind string
	selector                     string
	clusterScoped                bool
	// tells is what is missed without it.
	tells string
}

var resources = []resource{
	{version: "v1", plural: "secrets", kind: "Secret", selector: helmInUse, tells: "Helm releases"},
	{version: "v1", plural: "configmaps", kind: "ConfigMap", selector: helmInUse, tells: "Helm releases kept in ConfigMaps"},
	{group: olmV0Group, version: "v1alpha1", plural: "clusterserviceversions", kind: "ClusterServiceVersion", selector: "!" + copiedFrom, tells: "OLM v0 operators"},
	{group: olmV0Group, version: "v1alpha1", plural: "subscriptions", kind: "Subscription", tells: "OLM v0 channels"},
	{group: olmV1Group, version: "v1", plural: "clusterextensions", kind: "ClusterExtension", clusterScoped: true, tells: "OLM v1 operators"},
	{group: argoGroup, version: "v1alpha1", plural: "applications", kind: "Application", tells: "Argo CD's charts"},
	{group: "apps", version: "v1", plural: "deployments", kind: "Deployment", tells: "operators known only by their image"},
	{group: "apps", version: "v1", plural: "statefulsets", kind: "StatefulSet", tells: "operators known only by their image"},
	{group: "apps", version: "v1", plural: "daemonsets", kind: "DaemonSet", tells: "operators known only by their image"},
}

// Access says which cluster to read. Empty fields mean what they do to kubectl,
// but for Namespace: without one, all are read.
type Access struct {
	Kubeconfig, Context, Namespace string
}

var (
	errForbidden = errors.New("forbidden")
	errNotServed = errors.New("the server does not know this kind")
	errFailed    = errors.New("the server failed")
)

// Read lists what a cluster has installed. What the user may not list is left
// out, and named in the status.
func Read(ctx context.Context, access Access) (*Inventory, error) {
	api, home, err := connect(access)
	if err != nil {
		return nil, err
	}
	defer api.client.CloseIdleConnections()
	inv := &Inventory{}
	for _, r := range resources {
		objects, err := api.list(ctx, r, access.Namespace)
		if errors.Is(err, errForbidden) && access.Namespace == "" && !r.clusterScoped {
			if objects, err = api.list(ctx, r, home); err == nil {
				inv.gap("you may not list %s across the cluster, so %s outside %s are missed", r.plural, r.tells, home)
			}
		}
		switch {
		case r.optional() && (errors.Is(err, errNotServed) || errors.Is(err, errForbidden) && !api.serves(ctx, r)):
		case r.optional() && errors.Is(err, errFailed):
			inv.gap("%s cannot be listed, so %s are missed: %v", r.plural, r.tells, err)
		case errors.Is(err, errForbidden):
			inv.gap("you may not list %s, so %s are missed", r.plural, r.tells)
		case err != nil:
			return nil, fmt.Errorf("list %s in the cluster: %w", r.plural, err)
		}
		if r.clusterScoped && access.Namespace != "" {
			objects = slices.DeleteFunc(objects, func(o object) bool { return o.Spec.Namespace != access.Namespace })
		}
		inv.objects = append(inv.objects, objects...)
	}
	return inv, nil
}

// apiServer can only GET.
type apiServer struct {
	client *http.Client
	base   *url.URL
}

func connect(access Access) (api apiServer, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = access.Kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: access.Context})
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return api, "", errors.New("no cluster is configured: give --kubeconfig, set KUBECONFIG, or give a dump with -f")
	}
	if err == nil {
		namespace, _, err = loader.Namespace()
	}
	if err == nil {
		config.Timeout = pageTimeout
		api.client, err = rest.HTTPClientFor(config)
	}
	if err == nil {
		api.base, _, err = rest.DefaultServerUrlFor(config)
	}
	if err != nil {
		return api, "", fmt.Errorf("read the kubeconfig: %w", err)
	}
	return api, namespace, nil
}

// optional is true of the kinds that CRDs bring, whose groups have a dot.
func (r resource) optional() bool { return strings.Contains(r.group, ".") }

func (r resource) root() string {
	if r.group == "" {
		return "api/" + r.version
	}
	return path.Join("apis", r.group, r.version)
}

// serves tells a kind that the cluster lacks from one that is hidden: the API
// server checks rights first, but anyone may use discovery.
func (api apiServer) serves(ctx context.Context, r resource) bool {
	return !errors.Is(api.get(ctx, api.base.JoinPath(r.root()), &struct{}{}), errNotServed)
}

func (api apiServer) list(ctx context.Context, r resource, namespace string) ([]object, error) {
	address := api.base.JoinPath(r.root(), r.plural)
	if namespace != "" && !r.clusterScoped {
		address = api.base.JoinPath(r.root(), "namespaces", url.PathEscape(namespace), r.plural)
	}
	var objects []object
	for next := ""; ; {
		address.RawQuery = url.Values{"limit": {pageSize}, "labelSelector": {r.selector}, "continue": {next}}.Encode()
		var page struct {
			Metadata struct{ Continue string }
			Items    []object
		}
		if err := api.get(ctx, address, &page); err != nil {
			return nil, err
		}
		for _, o := range page.Items {
			o.APIVersion, o.Kind = path.Join(r.group, r.version), r.kind
			objects = append(objects, o)
		}
		if next = page.Metadata.Continue; next == "" {
			return objects, nil
		}
	}
}

func (api apiServer) get(ctx context.Context, address *url.URL, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return err
	}
	response, err := api.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return json.NewDecoder(response.Body).Decode(reply)
	case http.StatusForbidden:
		return errForbidden
	case http.StatusNotFound:
		return errNotServed
	case http.StatusUnauthorized:
		return errors.New("the cluster refuses the kubeconfig's credentials; log in again")
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, 500))
	return errors.Join(fmt.Errorf("%w with %s: %q", errFailed, response.Status, text), err)
}
