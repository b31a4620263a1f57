package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/Masterminds/semver/v3"
)

var versionInRange = regexp.MustCompile(`(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?`)

func (d *releaseDiff) kubernetes() {
	was, is := d.from.KubeVersion, d.to.KubeVersion
	if was == is {
		return
	}
	const subject = "Kubernetes"
	var ranges [2]*semver.Constraints
	for i, text := range []string{was, is} {
		var err error
		if ranges[i], err = semver.NewConstraint(cmp.Or(text, "*")); err != nil {
			d.add(AreaKubernetes, Unknown, subject, "the range %s cannot be read", show(text))
			return
		}
	}
	narrowed := slices.ContainsFunc(edges(was+" "+is), func(v *semver.Version) bool { return ranges[0].Check(v) && !ranges[1].Check(v) })
	was, is = cmp.Or(was, "any version"), cmp.Or(is, "any version")
	if narrowed {
		d.add(AreaKubernetes, Review, subject, "needs %s, not %s as before; check your cluster's version", is, was)
	} else {
		d.add(AreaKubernetes, Safe, subject, "runs on %s, which includes %s as before", is, was)
	}
}

// edges returns the versions at which the ranges in a text can start or end.
// Two ranges that agree on these agree on all.
func edges(text string) []*semver.Version {
	versions := []*semver.Version{semver.New(1, 0, 0, "", "")}
	for _, match := range versionInRange.FindAllStringSubmatch(text, -1) {
		var n [3]uint64
		for i, digits := range match[1:] {
			n[i], _ = strconv.ParseUint(digits, 10, 64) // a part that is left out is 0
		}
		if n[0] == 0 {
			continue
		}
		versions = append(versions, semver.New(n[0], n[1], n[2], "", ""), semver.New(n[0], n[1], n[2]+1, "", ""),
			semver.New(n[0], n[1]+1, 0, "", ""), semver.New(n[0]+1, 0, 0, "", ""))
	}
	return versions
}
