package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// checkNotify checks the subscriptions, which stand at list in the file at
// path, and makes their local paths start at dir.
func checkNotify(subscriptions []model.Subscription, list *yamldoc.Node, path, dir string) (problems []model.Problem) {
	nodes := slices.DeleteFunc(slices.Clone(yamldoc.Items(list)), yamldoc.IsNull)
	for i := range subscriptions {
		s := &subscriptions[i]
		f := checkSubscription(s)
		if s.Name != "" && slices.ContainsFunc(subscriptions[:i], func(other model.Subscription) bool { return other.Name == s.Name }) {
			f.add("name", "%s is already the name of another endpoint", s.Name)
		}
		for _, fault := range f {
			at := yamldoc.Get(nodes[i], fault.Field)
			if at == nil {
				at = nodes[i]
			}
			problems = append(problems, yamldoc.At(at, model.Problemf(model.CodeInvalidField, path, "notify[%d].%s", i, fault)))
		}
		for _, reference := range []*string{&s.URL, &s.Secret} {
			if file, ok := strings.CutPrefix(*reference, "file:"); ok && !filepath.IsAbs(file) {
				*reference = "file:" + filepath.Join(dir, file)
			}
		}
		if s.CAFile != "" && !filepath.IsAbs(s.CAFile) {
			s.CAFile = filepath.Join(dir, s.CAFile)
		}
	}
	return problems
}

func checkSubscription(s *model.Subscription) (f faults) {
	s.Name, s.URL, s.Secret = strings.TrimSpace(s.Name), strings.TrimSpace(s.URL), strings.TrimSpace(s.Secret)
	if s.Name == "" {
		f.add("name", "missing")
	} else if !model.ValidName(s.Name) {
		f.add("name", "%q cannot be a name: %s", s.Name, model.NameRule)
	}
	if !fetch.IsReference(s.URL) && !model.IsWebURL(s.URL) {
		f.add("url", "write an https:// or http:// address, or env:NAME or file:PATH for one that is secret")
	}
	if !fetch.IsReference(s.Secret) {
		f.add("secret", "write env:NAME or file:PATH, not the secret itself")
	}
	known := make([]string, len(model.EventTypes))
	for i, event := range model.EventTypes {
		known[i] = string(event)
	}
	for i, event := range s.Events {
		if s.Events[i] = model.EventType(strings.ToLower(strings.TrimSpace(string(event)))); !slices.Contains(model.EventTypes, s.Events[i]) {
			f.add("events", "there is no event %q; %s", event, yamldoc.Suggest(string(event), known))
		}
	}
	f.checkGlobs("sources", s.Sources)
	f.checkGlobs("packages", s.Packages)
	if slices.ContainsFunc(s.Packages, func(glob string) bool { return strings.Contains(glob, "/") }) {
		f.add("packages", "write a package's name, not its ref; name its source under sources")
	}
	return f
}
