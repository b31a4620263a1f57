package footprint

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

const rbacGroup = "rbac.authorization.k8s.io"

type role struct {
	Kind     string
	Metadata struct {
		Name, Namespace string
		Labels          map[string]string
	}
	Rules           []model.Rule
	AggregationRule struct{ ClusterRoleSelectors []metav1.LabelSelector }
}

type binding struct {
	Kind     string
	Metadata struct{ Namespace string }
	RoleRef  struct{ Kind, Name string }
	Subjects []struct{ Kind, Name, Namespace string }
}

func (b *Builder) addRole(o manifest.Object) {
	var r role
	b.decode(o, &r, nil, model.AreaPermissions)
	b.roles = append(b.roles, r)
}

func (b *Builder) addBinding(o manifest.Object) {
	var bound binding
	b.decode(o, &bound, nil, model.AreaPermissions)
	b.bindings = append(b.bindings, bound)
}

// resolveBindings turns bindings into permissions. A role that nothing binds
// grants nothing.
func (b *Builder) resolveBindings() {
	for _, bound := range b.bindings {
		grant := model.Permission{ClusterWide: bound.Kind == "ClusterRoleBinding", Role: bound.RoleRef.Name}
		if r := b.roleFor(bound); r != nil {
			grant.Rules = b.rulesOf(r)
		} else if grant.Role == "cluster-admin" {
			all := []string{"*"}
			grant.External, grant.Rules = true, []model.Rule{{APIGroups: all, Resources: all, Verbs: all}, {NonResourceURLs: all, Verbs: all}}
		} else {
			grant.External = true
		}
		for _, subject := range bound.Subjects {
			p := grant
			p.Subject = subject.Name
			if subject.Kind == "User" || subject.Kind == "Group" {
				p.Subject = subject.Kind + ":" + subject.Name
			}
			if !p.ClusterWide && subject.Namespace != "" && subject.Namespace != bound.Metadata.Namespace {
				p.Namespace = bound.Metadata.Namespace
			}
			b.AddPermission(p)
		}
	}
}

func (b *Builder) roleFor(bound binding) *role {
	var found *role
	for i, r := range b.roles {
		if r.Kind != bound.RoleRef.Kind || r.Metadata.Name != bound.RoleRef.Name {
			continue
		}
		// An object without a namespace lands wherever it is installed.
		if r.Metadata.Namespace == bound.Metadata.Namespace || r.Kind == "ClusterRole" {
			return &b.roles[i]
		} else if r.Metadata.Namespace == "" || bound.Metadata.Namespace == "" {
			found = &b.roles[i]
		}
	}
	return found
}

// rulesOf adds to r's rules those of the shipped roles that it aggregates.
func (b *Builder) rulesOf(r *role) []model.Rule {
	rules := r.Rules
	for _, written := range r.AggregationRule.ClusterRoleSelectors {
		b.MarkUnknown("the role "+r.Metadata.Name+" also gathers rules from other roles in the cluster", model.AreaPermissions)
		selector, err := metav1.LabelSelectorAsSelector(&written)
		if err != nil {
			continue // the API server would refuse it; the area is unknown already
		}
		for _, other := range b.roles {
			if other.Kind == "ClusterRole" && selector.Matches(labels.Set(other.Metadata.Labels)) {
				rules = slices.Concat(rules, other.Rules)
			}
		}
	}
	return rules
}

func mayRegisterCRDs(permissions []model.Permission) bool {
	return slices.ContainsFunc(permissions, func(p model.Permission) bool {
		return p.ClusterWide && slices.ContainsFunc(p.Rules, func(r model.Rule) bool {
			return r.Allows("create", "apiextensions.k8s.io", "customresourcedefinitions")
		})
	})
}
