package dialect

import "btfilt/parse/internal/model"

// thrift is the profile of virtual calls. Its frames are glibc's, numbered:
//
//	T_VIRTUAL_CALL: 20 calls on N4shop3BoxIiEE:
//	  #2  /srv/bin/shop() [0x406598]
func thrift() *Dialect {
	return &Dialect{Name: "thrift", Traits: model.Traits{Layout: model.ThriftLayout}, Extends: "glibc", NotCrash: true, rules: []rule{
		{hint: "T_VIRTUAL_CALL: ", pattern: `T_VIRTUAL_CALL: {count} calls on {type}:$`, do: startEntry},
		{hint: "T_GENERIC_PROTOCOL: ", pattern: `T_GENERIC_PROTOCOL: {count} calls to {type} with a {othertype}:$`, do: startEntry},
		{pattern: `#{index} +(?:` + glibcNoObject + `|{object}` + glibcParentheses + `)`},
	}}
}
