package site

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// plainImage matches a reference that is one harmless word to a shell.
var plainImage = regexp.MustCompile(`^\w[\w.:/@+-]*$`)

type imagesView struct {
	releaseView
	Images                       []image
	List, ListPath, Completeness string
}

type image struct {
	Reference string
	Pinned    bool
	Users     []string // the containers that run it
}

func (v releaseView) imagesPage() *page {
	data := imagesView{releaseView: v, List: v.imageList(), ListPath: v.imageListPath(), Completeness: completeness(&v.Release.Release)}
	for _, reference := range v.Release.Images {
		i := image{Reference: reference, Pinned: model.ParseImage(reference).Digest != ""}
		for _, w := range v.Release.Workloads {
			for _, c := range w.Containers {
				if c.Image == reference {
					i.Users = append(i.Users, "container "+c.Name+" of "+w.Kind+" "+w.Name)
				}
			}
		}
		data.Images = append(data.Images, i)
	}
	slices.SortStableFunc(data.Images, func(a, b image) int { return min(len(b.Users), 1) - min(len(a.Users), 1) })
	return v.tabbed("images", "Images", data)
}

func (v releaseView) imageListPath() string { return v.path("/" + v.Release.Version + "/images.txt") }

// imageList has one image a line and nothing else, since scripts read it.
func (v releaseView) imageList() string {
	images := slices.Clone(v.Release.Images)
	if olm := v.Release.OLM; olm != nil && olm.Image != "" && !slices.Contains(images, olm.Image) {
		images = append(images, olm.Image)
	}
	var list strings.Builder
	for _, reference := range slices.DeleteFunc(images, func(s string) bool { return !plainImage.MatchString(s) }) {
		list.WriteString(reference + "\n")
	}
	return list.String()
}

// completeness says what a mirror that is filled from the list may still lack.
func completeness(release *model.Release) string {
	text := "The list holds every image that the release names in a container, an environment variable or an annotation. " +
		"An operator may still pull images that only its own code or your resources name."
	if release.Helm != nil {
		text += " Values other than the chart's defaults may add more."
	}
	if slices.ContainsFunc(release.Images, func(s string) bool { return !plainImage.MatchString(s) }) {
		text += " Names that no registry would take are left out."
	}
	if reason := release.WhyUnknown(model.AreaImages); reason != "" {
		return "The list is incomplete. " + sentence(reason)
	}
	return text
}

func (s *Site) serveImageList(w http.ResponseWriter, r *http.Request) {
	v, err := s.findRelease(r, tabImages)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	reply.Bytes(w, http.StatusOK, "text/plain; charset=utf-8", []byte(v.imageList()))
}
