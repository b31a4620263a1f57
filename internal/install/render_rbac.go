package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const rbacAPI = rbacv1.GroupName + "/v1"

// addPermissions adds the CSV's service accounts, roles and bindings. Their
// names do not depend on the version, so that an upgrade replaces old rights.
func (r *renderer) addPermissions() {
	strategy := &r.csv.Spec.Install.Spec
	clusterWide, namespaced := rulesByAccount(strategy.ClusterPermissions), rulesByAccount(strategy.Permissions)
	for account, rules := range namespaced {
		if r.watched == nil {
			readNamespaces := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"namespaces"}, Verbs: []string{"get", "list", "watch"}}
			clusterWide[account] = slices.Concat(clusterWide[account], rules, []rbacv1.PolicyRule{readNamespaces})
			continue
		}
		for _, namespace := range slices.Concat([]string{r.namespace}, r.watched) {
			r.grant("Role", namespace, account, rules)
		}
	}
	for account, rules := range clusterWide {
		r.grant("ClusterRole", "", account, rules)
	}

	accounts := slices.Concat(slices.Collect(maps.Keys(clusterWide)), slices.Collect(maps.Keys(namespaced)))
	for _, deployment := range strategy.DeploymentSpecs {
		accounts = append(accounts, deployment.Spec.Template.Spec.ServiceAccountName)
	}
	for _, account := range accounts {
		if account != "" && account != "default" {
			r.add(newObject("v1", "ServiceAccount", r.namespace, account, nil))
		}
	}
}

func rulesByAccount(permissions []v1alpha1.StrategyDeploymentPermissions) map[string][]rbacv1.PolicyRule {
	rules := map[string][]rbacv1.PolicyRule{}
	for _, p := range permissions {
		account := cmp.Or(p.ServiceAccountName, "default")
		rules[account] = append(rules[account], p.Rules...)
	}
	return rules
}

func (r *renderer) grant(kind, namespace, account string, rules []rbacv1.PolicyRule) {
	name := r.name + ":" + r.namespace + ":" + account
	role := newObject(rbacAPI, kind, namespace, name, nil)
	role["rules"] = plain(&rbacv1.Role{Rules: rules})["rules"]
	binding := newObject(rbacAPI, kind+"Binding", namespace, name, nil)
	binding["roleRef"] = object{"apiGroup": rbacv1.GroupName, "kind": kind, "name": name}
	binding["subjects"] = []object{{"kind": "ServiceAccount", "namespace": r.namespace, "name": account}}
	r.add(role)
	r.add(binding)
}

// plain returns the fields of one of the Kubernetes API's structs.
func plain(typed any) object {
	o, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		panic(fmt.Sprintf("install: every %T is JSON: %v", typed, err))
	}
	return o
}
