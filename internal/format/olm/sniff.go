package olm

import "bytes"

// MayHoldCSV is false for most files that hold no CSV, and needs no parsing.
func MayHoldCSV(data []byte) bool {
	return bytes.Contains(data, []byte(KindCSV)) || bytes.IndexByte(data, 0) >= 0 // UTF-16 has zeros
}

// Summary returns the first prose of a Markdown text, as plain text.
func Summary(markdown string) string { return firstParagraph(markdown) }
