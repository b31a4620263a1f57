package compare

import (
	"fmt"
	"reflect"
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

// beyond returns, by target, the verbs that r has and that are not covered.
func (r *rights) beyond(covered func(right) bool) map[target][]string {
	verbs := map[target][]string{}
	for held := range r.set {
		if !covered(held) {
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

// grants are what a release permits, and to whom.
type grants struct {
	release  *model.Release
	accounts map[string]bool
	// watchers are the accounts to which OLM grants a ClusterServiceVersion's rules.
	watchers map[string]bool
	// own has each holder's rights; pooled has those of all service accounts, under no holder.
	own, pooled rights
	// roles holds the bindings to roles whose rules only the cluster knows, in both forms.
	roles map[target]bool
}

// isAccount tells a service account from a user or a group.
func isAccount(holder string) bool { return !strings.Contains(holder, ":") }

// grantsOf reports false if there are too many rights.
func grantsOf(r *model.Release) (*grants, bool) {
	g := &grants{release: r, accounts: map[string]bool{}, watchers: map[string]bool{}, roles: map[target]bool{}}
	for _, p := range r.Permissions {
		t := target{holder: p.Subject, scope: ownNamespace, name: p.Role}
		if p.ClusterWide {
			t.scope = everywhere
		} else if p.Namespace != "" {
			t.scope = "in the namespace " + p.Namespace
		}
		if r.OLM != nil && p.Role == "" {
			g.watchers[p.Subject] = true
		}
		if !g.own.grant(t, p.Rules) {
			return nil, false
		}
		g.roles[t] = g.roles[t] || p.External
		if isAccount(p.Subject) {
			g.accounts[p.Subject], t.holder = true, ""
			g.pooled.grant(t, p.Rules) // never more than own
			g.roles[t] = g.roles[t] || p.External
		}
	}
	return g, true
}

// counterpart returns where in g to look for what another release grants. An
// account that g lacks may have been renamed or split, so any of g's will do.
func (g *grants) counterpart(t target) (target, *rights) {
	if isAccount(t.holder) && !g.accounts[t.holder] {
		t.holder = ""
		return t, &g.pooled
	}
	return t, &g.own
}

func (g *grants) covers(want right) bool {
	t, held := g.counterpart(want.target)
	return held.covers(right{t, want.verb})
}

// sentence says who gains or loses something, and where.
func (g *grants) sentence(t target, word, what string) string {
	if t.scope == ownNamespace && g.watchers[t.holder] {
		t.scope = "in the namespaces that it watches" // which may be all
	}
	switch {
	case !isAccount(t.holder):
	case len(g.accounts) == 1:
		t.holder = "the operator"
	default:
		t.holder = "the service account " + t.holder
	}
	return fmt.Sprintf("%s %s %s, %s", t.holder, word, what, t.scope)
}

func (d *releaseDiff) permissions() {
	if reflect.DeepEqual(d.from.Permissions, d.to.Permissions) { // as in most upgrades
		return
	}
	before, fits := grantsOf(d.from)
	after, alsoFits := grantsOf(d.to)
	if !fits || !alsoFits {
		d.add(model.AreaPermissions, Unknown, string(model.AreaPermissions), "the rules grant over %d rights, too many to compare", maxRights)
		return
	}
	d.surplus(before, after, Safe, "loses")
	d.surplus(after, before, Review, "gains")
}

// surplus notes what g permits and other does not.
func (d *releaseDiff) surplus(g, other *grants, severity Severity, word string) {
	if !complete(other.release, model.AreaPermissions) && len(other.release.Permissions) == 0 {
		return
	}
	for t, verbs := range g.own.beyond(other.covers) {
		d.add(model.AreaPermissions, severity, t.subject(), "%s", g.sentence(t, word, t.describe(verbs)))
	}
	for t, external := range g.roles {
		if same, _ := other.counterpart(t); external && t.holder != "" && !other.roles[same] {
			d.add(model.AreaPermissions, severity, t.name, "%s", g.sentence(t, word, "the cluster's own role "+t.name))
		}
	}
}
