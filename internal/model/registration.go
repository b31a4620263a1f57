package model

import "time"

// CodePaused is the problem of each registered source while the hub is full.
const CodePaused Code = "paused"

// A Standing says how far a source has come with the hub's host.
type Standing string

// The standings. The last two are those of a claim, as its token sees the source.
const (
	StandingCurated   Standing = "curated"
	StandingWaiting   Standing = "waiting" // for the host's approval; not read until then
	StandingApproved  Standing = "approved"
	StandingBlocked   Standing = "blocked"
	StandingRemoved   Standing = "removed"
	StandingClaimed   Standing = "claimed"   // the claim's proof has not been found
	StandingContested Standing = "contested" // it has, and the host must decide
)

// SourceSettings are the fields of a [Source] that its publisher may set. None
// of them can name a file or a secret of the hub's machine.
type SourceSettings struct {
	URL          string     `json:"url"`
	Kind         SourceKind `json:"kind,omitempty"`
	Path         string     `json:"path,omitempty"`
	Ref          string     `json:"ref,omitempty"`
	Tags         string     `json:"tags,omitempty"`
	Assets       []string   `json:"assets,omitempty"`
	Include      []string   `json:"include,omitempty"`
	Exclude      []string   `json:"exclude,omitempty"`
	CatalogImage string     `json:"catalogImage,omitempty"`
	SigningKey   string     `json:"signingKey,omitempty"`
}

// Source returns the registered source with these settings.
func (s SourceSettings) Source(name string) Source {
	return Source{
		Name: name, URL: s.URL, Kind: s.Kind, Path: s.Path, Ref: s.Ref, Tags: s.Tags,
		Assets: s.Assets, Include: s.Include, Exclude: s.Exclude, CatalogImage: s.CatalogImage, SigningKey: s.SigningKey,
	}
}

// Settings returns the part of s that a publisher may set.
func (s Source) Settings() SourceSettings {
	return SourceSettings{
		URL: s.URL, Kind: s.Kind, Path: s.Path, Ref: s.Ref, Tags: s.Tags,
		Assets: s.Assets, Include: s.Include, Exclude: s.Exclude, CatalogImage: s.CatalogImage, SigningKey: s.SigningKey,
	}
}

// An Application asks for a source to be registered.
type Application struct {
	Name string `json:"name,omitempty"` // made from the URL when empty
	SourceSettings
}

// A Grant holds a source's new secrets. They are shown this once.
type Grant struct {
	Name          string   `json:"name"`
	Standing      Standing `json:"standing"`
	Token         string   `json:"token,omitempty"`
	WebhookURL    string   `json:"webhookUrl,omitempty"`
	WebhookSecret string   `json:"webhookSecret,omitempty"`
	Proof         Proof    `json:"proof,omitzero"`
}

// A Proof is the value that shows who controls a source. It is no secret.
type Proof struct {
	Value string `json:"value"`
	// How says where to put it.
	How string `json:"how"`
}

// A Preview is what the hub finds in a source, from a sample of its releases.
type Preview struct {
	Name     string           `json:"name"`
	Kind     SourceKind       `json:"kind"`
	Releases int              `json:"releases"`
	Packages []PreviewPackage `json:"packages"`
	// Partial is true if there may be packages beyond those shown.
	Partial  bool      `json:"partial"`
	Problems []Problem `json:"problems"`
}

// A PreviewPackage is a package, by its newest release.
type PreviewPackage struct {
	Method      Method   `json:"method"`
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	Kinds       []string `json:"kinds"` // of its CRDs
}

// A Registration is a source as its owner and the host see it.
type Registration struct {
	Name        string         `json:"name"`
	Standing    Standing       `json:"standing"`
	BlockReason string         `json:"blockReason,omitempty"`
	Settings    SourceSettings `json:"settings"`
	Verified    bool           `json:"verified"`
	Proof       Proof          `json:"proof,omitzero"`
	Deprecation string         `json:"deprecation,omitempty"`
	Packages    int            `json:"packages"`
	Bytes       int64          `json:"bytes"`
	// Expires is set while the registration would lapse.
	Expires time.Time `json:"expires,omitzero"`
	// Claims holds those that are proved, and wait for the host.
	Claims []Claim `json:"claims"`
}

// A RegistrationDetail adds what has happened to the source, newest first.
type RegistrationDetail struct {
	Registration
	WebhookURL string        `json:"webhookUrl"`
	Status     *SourceStatus `json:"status,omitempty"`
	Syncs      []SyncRecord  `json:"syncs"`
	Changes    []AuditEntry  `json:"changes"`
}

// A Claim is someone's bid for a source whose token they do not have.
type Claim struct {
	ID    int64     `json:"id"`
	Made  time.Time `json:"made"`
	Proof string    `json:"proof"`
}

// A SyncRecord says what one sync did.
type SyncRecord struct {
	At          time.Time   `json:"at"`
	Requested   bool        `json:"requested"` // false for a poll
	State       SourceState `json:"state"`
	Added       int         `json:"added"`
	Republished int         `json:"republished"`
	Withdrawn   int         `json:"withdrawn"`
	Duration    Duration    `json:"duration"`
	Failure     *Problem    `json:"failure,omitempty"`
}

// An Actor is whoever made a change.
type Actor string

// The actors.
const (
	ActorHost    Actor = "host"
	ActorOwner   Actor = "owner"
	ActorVisitor Actor = "visitor"
	ActorHub     Actor = "hub"
)

// An AuditEntry records one change. It never holds a secret.
type AuditEntry struct {
	At     time.Time `json:"at"`
	Actor  Actor     `json:"actor"`
	Client string    `json:"client,omitempty"` // shown to the host only
	Action string    `json:"action"`
	Source string    `json:"source,omitempty"`
	Detail string    `json:"detail,omitempty"`
}

// A Block bars registered sources from an address, and from all below it.
type Block struct {
	Address string    `json:"address"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
}
