package image

import "strings"

// ModuleIDs returns what Breakpad and its minidumps may call the build that has
// an ID, in lower case: a GUID and an age.
func ModuleIDs(buildID string) []string {
	switch {
	case buildID == "":
		return nil
	case len(buildID)%2 == 1:
		return []string{buildID} // no run of bytes, so it has its age
	}
	guid := (buildID + strings.Repeat("0", UUIDDigits))[:UUIDDigits]
	// An ELF file's first 16 bytes are read as a GUID, whose first three fields are little-endian.
	swapped := guid[6:8] + guid[4:6] + guid[2:4] + guid[:2] + guid[10:12] + guid[8:10] + guid[14:16] + guid[12:14] + guid[16:]
	if len(buildID) == UUIDDigits {
		return []string{swapped + "0", buildID + "0"} // a UUID stays as it is
	}
	return []string{swapped + "0", buildID} // the second is for a PDB whose age has two digits
}
