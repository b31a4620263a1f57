package site

import (
	"errors"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/publish"
	"example.com/hubd/internal/reply"
)

const (
	publishPath = "/publish"
	maxForm     = 1 << 20
	// tokenCookie holds a source's token, and is sent to that source's pages only.
	tokenCookie = "hubd_source"
)

func managePath(name string) string { return publishPath + "/sources/" + name }

// publishing serves the pages on which sources are registered and looked after.
type publishing struct {
	*Site
	publisher *publish.Publisher
}

// PublishRoutes returns what adds the publishers' pages to a router.
func (s *Site) PublishRoutes(publisher *publish.Publisher) func(chi.Router) {
	p := publishing{s, publisher}
	return func(r chi.Router) {
		r.Get(publishPath, p.serve(p.start))
		r.Get(publishPath+"/", p.serve(p.start))
		r.Post(publishPath, p.serve(p.submit))
		r.Get(managePath("{name}"), p.serve(p.manage))
		r.Post(managePath("{name}"), p.serve(p.act))
	}
}

// A visit is one request for a publisher's page.
type visit struct {
	*http.Request
	w      http.ResponseWriter
	caller publish.Caller
}

func (v visit) field(name string) string { return strings.TrimSpace(v.PostForm.Get(name)) }

// refuse makes p the answer to a form that err refused, and returns the reason.
func (v visit) refuse(p *page, err error) (reason string) {
	p.status, reason = publish.Explain(v.w, v.Request, err)
	return reason
}

func (p publishing) serve(load func(visit) (*page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply.NoStore(w)
		p.handle(func(r *http.Request) (*page, error) {
			if err := publish.CheckOrigin(r); err != nil {
				return nil, err
			}
			r.Body = http.MaxBytesReader(w, r.Body, maxForm)
			if err := r.ParseForm(); err != nil {
				if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
					err = model.Errorf(model.ErrInvalid, "the form is malformed")
				}
				return nil, err
			}
			v := visit{Request: r, w: w, caller: publish.Caller{Client: reply.Client(r), BaseURL: p.baseURL(r)}}
			if cookie, err := r.Cookie(tokenCookie); err == nil {
				v.caller.Token = cookie.Value
			}
			return load(v)
		})(w, r)
	}
}

// remember has the browser hold a source's token until it closes; or, given none, forget it.
func (p publishing) remember(v visit, name, token string) {
	cookie := &http.Cookie{ //nolint:gosec // Secure wherever the hub has HTTPS
		Name: tokenCookie, Value: token, Path: p.basePath + managePath(name),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.caller.BaseURL, "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(v.w, cookie)
}

// A settingsForm is a source's settings as they were typed.
type settingsForm struct {
	URL, Kind, Path, Ref, Tags, Assets, Include, Exclude, SigningKey, CatalogImage string
}

// Kinds returns those that a registered source can have.
func (settingsForm) Kinds() []model.SourceKind {
	return []model.SourceKind{model.KindGit, model.KindGitHubReleases, model.KindChannel, model.KindHelm, model.KindOLMCatalog}
}

// Detailed reports whether more than the URL is set.
func (f settingsForm) Detailed() bool { return f != settingsForm{URL: f.URL} }

func (v visit) settingsForm() settingsForm {
	return settingsForm{
		URL: v.field("url"), Kind: v.field("kind"), Path: v.field("path"), Ref: v.field("ref"), Tags: v.field("tags"), Assets: v.field("assets"),
		Include: v.field("include"), Exclude: v.field("exclude"), SigningKey: v.field("signingKey"), CatalogImage: v.field("catalogImage"),
	}
}

func formOf(s model.SourceSettings) settingsForm {
	join := func(globs []string) string { return strings.Join(globs, ", ") }
	return settingsForm{
		URL: s.URL, Kind: string(s.Kind), Path: s.Path, Ref: s.Ref, Tags: s.Tags, Assets: join(s.Assets),
		Include: join(s.Include), Exclude: join(s.Exclude), SigningKey: s.SigningKey, CatalogImage: s.CatalogImage,
	}
}

func (f settingsForm) settings() model.SourceSettings {
	split := func(globs string) []string { return strings.Fields(strings.ReplaceAll(globs, ",", " ")) }
	return model.SourceSettings{
		URL: f.URL, Kind: model.SourceKind(f.Kind), Path: f.Path, Ref: f.Ref, Tags: f.Tags, Assets: split(f.Assets), Include: split(f.Include),
		Exclude: split(f.Exclude), SigningKey: strings.ReplaceAll(f.SigningKey, "\r\n", "\n"), CatalogImage: f.CatalogImage,
	}
}

type publishView struct {
	Mode    publish.Mode
	Name    string
	Form    settingsForm
	Preview *model.Preview
	// Refusal is that of the form; Taken then names the source that has its URL, if one does.
	Refusal, Taken string
	// Locked is the refusal of a token.
	Locked string
}

func (p publishing) publishPage(view *publishView) *page {
	view.Mode = p.publisher.Mode()
	return &page{template: "publish", Title: "Publish an operator", Description: "Paste a URL once, then push a tag.", Path: publishPath, Data: view}
}

func (p publishing) start(v visit) (*page, error) {
	return p.publishPage(&publishView{Form: settingsForm{URL: v.URL.Query().Get("url")}}), nil
}

func (p publishing) submit(v visit) (*page, error) {
	view := &publishView{Name: v.field("name"), Form: v.settingsForm()}
	shown := p.publishPage(view)
	application := model.Application{Name: view.Name, SourceSettings: view.Form.settings()}
	var (
		grant *model.Grant
		err   error
	)
	switch v.field("action") {
	case "open":
		return p.open(v)
	case "register":
		grant, err = p.publisher.Register(v.Context(), v.caller, application)
	case "claim":
		grant, err = p.publisher.Claim(v.Context(), v.caller, v.field("source"))
	default:
		view.Preview, err = p.publisher.Preview(v.Context(), v.caller, application)
	}
	if taken, ok := errors.AsType[publish.TakenError](err); ok {
		view.Taken = taken.Name
	}
	switch {
	case err != nil:
		view.Preview, view.Refusal = nil, v.refuse(shown, err)
	case grant != nil:
		shown = p.grantPage(v, grant)
		shown.status = http.StatusCreated
	}
	return shown, nil
}

// open leads to the source whose token was typed.
func (p publishing) open(v visit) (*page, error) {
	name, err := p.publisher.NameOf(v.Context(), v.field("token"))
	if err != nil {
		return p.locked(v, err), nil
	}
	p.remember(v, name, v.field("token"))
	return nil, redirect{managePath(name), http.StatusSeeOther}
}

// locked asks for a token.
func (p publishing) locked(v visit, err error) *page {
	view := &publishView{}
	shown := p.publishPage(view)
	view.Locked = v.refuse(shown, err)
	return shown
}

type grantView struct {
	*model.Grant
	Manage string
}

func (p publishing) grantPage(v visit, grant *model.Grant) *page {
	if grant.Token != "" {
		p.remember(v, grant.Name, grant.Token)
	}
	return &page{template: "publish-secrets", Title: "Secrets of " + grant.Name, Data: grantView{grant, managePath(grant.Name)}}
}
