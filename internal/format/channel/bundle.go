package channel

// Bundle holds the settings of hubd bundle. Its paths are relative to the file.
type Bundle struct {
	From     []string `json:"from,omitempty"`
	Exclude  []string `json:"exclude,omitempty"`
	Values   []string `json:"values,omitempty"`
	To       string   `json:"to,omitempty"`
	Channels []string `json:"channels,omitempty"`
}
