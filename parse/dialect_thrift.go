package parse

// thrift is the profile of virtual calls. Its frames are glibc's, numbered:
//
//	T_VIRTUAL_CALL: 20 calls on N4shop3BoxIiEE:
//	  #2  /srv/bin/shop() [0x406598]
func thrift() *dialect {
	return &dialect{name: "thrift", traits: Traits{Layout: ThriftLayout}, extends: "glibc", notCrash: true, rules: []rule{
		{hint: "T_VIRTUAL_CALL: ", pattern: `T_VIRTUAL_CALL: {count} calls on {type}:$`, do: profileEntry},
		{hint: "T_GENERIC_PROTOCOL: ", pattern: `T_GENERIC_PROTOCOL: {count} calls to {type} with a {othertype}:$`, do: profileEntry},
		{pattern: `#{index} +(?:` + glibcNoObject + `|{object}` + glibcParentheses + `)`},
	}}
}

// profileEntry is for the line that starts an entry of a profile.
func profileEntry(s *stream, m *match) {
	s.startReport(m.rule.dialect)
	profile := &Profile{Count: m.decimal(fCount), Heading: s.siteOf(m)}
	for _, f := range [...]field{fType, fOtherType} {
		if m.has(f) {
			profile.Types = append(profile.Types, s.intern(m.bytes(f)))
		}
	}
	s.justFound = s.open(m.rule.dialect)
	s.justFound.Profile = profile
}
