package image

import "strings"

// UUIDDigits is the length of a build ID that is one of Apple's UUIDs.
const UUIDDigits = 32

// UUID spells such a build ID as dwarfdump --uuid and Spotlight do. It leaves any other as it is.
func UUID(buildID string) string {
	if len(buildID) != UUIDDigits {
		return buildID
	}
	id := strings.ToUpper(buildID)
	return strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
}
