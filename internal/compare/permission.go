package compare

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

const (
	// maxRights bounds the product of the lists in a release's rules.
	maxRights = 200_000

	everywhere   = "cluster-wide"
	ownNamespace = "in its namespace"
)

// A right is one verb on one target. Any part may be RBAC's wildcard.
type right struct {
	target
	verb string
}

type target struct {
	// holder is empty for the release's service accounts, whose names do not matter.
	holder, scope         string
	group, resource, name string
	url                   string
}

// rights are the effect of a set of rules, however they are written.
type rights struct {
	set map[right]bool
	// prefixes holds the rights whose URL ends in a wildcard.
	prefixes []right
	spent    int
}

// grant adds rules for the holder and scope of base. It reports false once there are too many.
func (r *rights) grant(base target, rules []model.Rule) bool {
	if r.set == nil {
		r.set = map[right]bool{}
	}
	for _, rule := range rules {
		names := rule.ResourceNames
		if len(names) == 0 {
			names = []string{""}
		}
		size := float64(len(rule.APIGroups))*float64(len(rule.Resources))*float64(len(names)) + float64(len(rule.NonResourceURLs))
		if r.spent += int(min(size*float64(max(len(rule.Verbs), 1)), maxRights+1)); r.spent > maxRights {
			return false
		}
		for _, verb := range rule.Verbs {
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					for _, name := range names {
						r.set[right{target{base.holder, base.scope, group, resource, name, ""}, verb}] = true
					}
				}
			}
			for _, url := range rule.NonResourceURLs {
				// A binding within a namespace grants no URL.
				if granted := (right{target{holder: base.holder, scope: everywhere, url: url}, verb}); base.scope == everywhere && !r.set[granted] {
					r.set[granted] = true
					if strings.HasSuffix(url, "*") {
						r.prefixes = append(r.prefixes, granted)
					}
				}
			}
		}
	}
	return true
}

// covers reports whether r holds want, itself or through a wider right.
func (r *rights) covers(want right) bool {
	if want.url != "" {
		return r.set[want] || r.set[right{want.target, "*"}] || slices.ContainsFunc(r.prefixes, func(p right) bool {
			return p.holder == want.holder && (p.verb == want.verb || p.verb == "*") && strings.HasPrefix(want.url, strings.TrimRight(p.url, "*"))
		})
	}
	resources := []string{want.resource, "*"}
	if _, subresource, ok := strings.Cut(want.resource, "/"); ok {
		resources = append(resources, "*/"+subresource)
	}
	for _, scope := range []string{want.scope, everywhere} {
		for _, group := range []string{want.group, "*"} {
			for _, resource := range resources {
				for _, name := range []string{want.name, ""} {
					t := target{want.holder, scope, group, resource, name, ""}
					if r.set[right{t, want.verb}] || r.set[right{t, "*"}] {
						return true
					}
				}
			}
		}
	}
	return false
}

// beyond returns, by target, the verbs that r has and other lacks.
func (r *rights) beyond(other *rights) map[target][]string {
	verbs := map[target][]string{}
	for held := range r.set {
		if !other.covers(held) {
			verbs[held.target] = append(verbs[held.target], held.verb)
		}
	}
	return verbs
}

func (t target) subject() string {
	switch {
	case t.url != "":
		return t.url
	case t.group == "":
		return t.resource
	}
	resource, subresource, found := strings.Cut(t.resource, "/")
	if found {
		subresource = "/" + subresource
	}
	return resource + "." + t.group + subresource
}

func (t target) describe(verbs []string) string {
	slices.Sort(verbs)
	text := strings.Join(verbs, ", ")
	if slices.Contains(verbs, "*") {
		text = "every verb"
	}
	text += " on " + t.subject()
	if t.name != "" {
		text += " named " + t.name
	}
	return text
}

func grantee(p model.Permission) target {
	t := target{scope: ownNamespace}
	if strings.Contains(p.Subject, ":") {
		t.holder = p.Subject
	}
	if p.ClusterWide {
		t.scope = everywhere
	} else if p.Namespace != "" {
		t.scope = "in the namespace " + p.Namespace
	}
	return t
}

func (d *releaseDiff) permissions() {
	var held [2]rights
	// external holds the bindings to roles whose rules only the cluster knows.
	external := [2]map[target]bool{{}, {}}
	for i, r := range []*model.Release{d.from, d.to} {
		for _, p := range r.Permissions {
			t := grantee(p)
			if !held[i].grant(t, p.Rules) {
				d.add(model.AreaPermissions, Unknown, string(model.AreaPermissions), "the rules grant over %d rights, too many to compare", maxRights)
				return
			}
			if p.External {
				t.name = p.Role
				external[i][t] = true
			}
		}
	}
	report := func(side int, severity Severity, word string) {
		releases := []*model.Release{d.from, d.to}
		other := releases[1-side]
		note := func(t target, subject, what string) {
			if t.scope == ownNamespace && releases[side].OLM != nil {
				t.scope = "in the namespaces that it watches" // which may be all
			}
			d.add(model.AreaPermissions, severity, subject, "%s %s %s, %s", cmp.Or(t.holder, "the operator"), word, what, t.scope)
		}
		if !complete(other, model.AreaPermissions) && len(other.Permissions) == 0 {
			return
		}
		for t, verbs := range held[side].beyond(&held[1-side]) {
			note(t, t.subject(), t.describe(verbs))
		}
		for t := range external[side] {
			if !external[1-side][t] {
				note(t, t.name, "the cluster's own role "+t.name)
			}
		}
	}
	report(0, Safe, "loses")
	report(1, Review, "gains")
}
