package assemble

import "btfilt/parse/internal/dialect"

func newTransitionTable() *transitionTable {
	quotedReason := transition{name: "quoted-reason", from: headed, when: (*stream).isQuoted, do: (*stream).takeQuotedReason}
	quotedWords := transition{name: "quoted-words", from: headed, when: (*stream).isQuoted, do: (*stream).dropEvent}
	return &transitionTable{
		dialect.Frame:        frameTransitions(),
		dialect.Excerpt:      {{name: "excerpt", from: anyState, do: (*stream).addExcerpt}},
		dialect.Trampoline:   {{name: "trampoline", from: anyState, do: (*stream).passTrampoline}},
		dialect.FaultFollows: {{name: "fault-follows", from: anyState, do: (*stream).expectFault}},
		dialect.Source:       {{name: "source", from: anyState, when: (*stream).followsFrame, do: (*stream).addSource}},
		dialect.FrameDetail:  {{name: "frame-detail", from: withFrames, when: (*stream).followsOwnFrame, do: (*stream).addDetail}},
		dialect.StackEnd:     {{name: "stack-end", from: withFrames, do: (*stream).closeDraft}},
		dialect.Numbers: {
			{name: "reworded-frame", from: inStack, when: (*stream).rewordsFrame, do: (*stream).addRewordedFrame},
			{name: "next-row", from: anyState, when: (*stream).continuesRun, do: (*stream).addRow},
			{name: "rest-of-report", from: anyState, when: (*stream).isRestOfReport, do: (*stream).dropEvent},
			{name: "load-address", from: anyState, when: (*stream).isLoadAddress, do: (*stream).dropEvent},
			{name: "first-row", from: anyState, do: (*stream).startRun},
		},
		dialect.ForeignFrame: {
			{name: "foreign-frame", from: withFrames, do: (*stream).keepTraceGoing},
			{name: "foreign-frame-first", from: idle | headed, do: (*stream).expectCaller},
		},

		dialect.Reason: {
			quotedReason,
			{name: "signal-handed-on", from: idle | inStack, when: (*stream).wasHandedOn, do: (*stream).expectAbortStack},
			{name: "reason-after-numbers", from: headed, when: (*stream).explainsMention, do: (*stream).confirmWithReason},
			{name: "reason", from: anyState, do: (*stream).startWithReason},
		},
		dialect.ImpliedReason: {
			{name: "reason-known", from: anyState, when: (*stream).followsReport, do: (*stream).expectStack},
			{name: "reason-implied", from: anyState, do: (*stream).startWithReason},
		},
		dialect.NestedReason: {
			quotedReason,
			{name: "nested-reason", from: anyState, when: (*stream).continuesReason, do: (*stream).expectNestedStack},
			{name: "reason", from: anyState, do: (*stream).startWithReason},
		},
		dialect.Signal: signalTransitions(),
		dialect.SecondAccount: append([]transition{
			{name: "report-restated", from: idle | inStack, when: (*stream).restatesReport, do: (*stream).expectNestedStack},
			{name: "second-account", from: anyState, when: (*stream).retellsReason, do: (*stream).expectStack},
		}, signalTransitions()...),
		dialect.Restatement: append([]transition{
			{name: "heading-restated", from: anyState, when: (*stream).restatesHeading, do: (*stream).keepWaiting},
		}, signalTransitions()...),
		dialect.Arrival: append([]transition{
			quotedWords,
			{name: "kind-after-stack", from: inStack, when: (*stream).explainsStack, do: (*stream).lendKind},
			{name: "signal-retold", from: idle | inStack, when: (*stream).retellsSignal, do: (*stream).rememberMention},
			{name: "heading-retold", from: beforeStack, when: (*stream).retellsSignal, do: (*stream).keepWaiting},
		}, signalTransitions()...),
		dialect.Mention: {
			quotedWords,
			{name: "kind-after-stack", from: inStack, when: (*stream).explainsStack, do: (*stream).lendKind},
			{name: "death-after-words", from: anyState, when: (*stream).abortsAfterLastWords, do: (*stream).startWithLastWords},
			{name: "mention", from: anyState, do: (*stream).takeMention},
		},
		dialect.Death: {
			quotedWords,
			{name: "death-after-stack", from: inStack, when: (*stream).explainsStack, do: (*stream).giveKind},
			{name: "death-after-mention", from: headed, when: (*stream).isTentative, do: (*stream).confirmMention},
			{name: "death-after-numbers", from: anyState, when: (*stream).followsRun, do: (*stream).startWithDeathAfterRun},
			{name: "death-after-words", from: anyState, when: (*stream).followsLastWords, do: (*stream).startWithLastWords},
			{name: "death-explained", from: anyState, when: (*stream).explainsDeath, do: (*stream).noteDeath},
			{name: "death", from: anyState, do: (*stream).startWithDeath},
		},
		dialect.Relay: {
			quotedWords,
			{name: "kind-after-stack", from: inStack, when: (*stream).explainsStack, do: (*stream).lendKind},
			{name: "death-after-mention", from: headed, when: (*stream).isTentative, do: (*stream).confirmMention},
			{name: "death-after-numbers", from: anyState, when: (*stream).followsRun, do: (*stream).startWithDeathAfterRun},
			{name: "death-relayed", from: anyState, when: (*stream).relaysCasualty, do: (*stream).noteRelay},
			{name: "death-after-words", from: anyState, when: (*stream).followsLastWords, do: (*stream).startWithLastWords},
			{name: "relay", from: anyState, do: (*stream).startWithRelay},
		},
		dialect.Cause: {
			{name: "cause-after-stack", from: inStack, when: (*stream).awaitsCause, do: (*stream).takeCause},
			{name: "reason", from: anyState, do: (*stream).startWithReason},
		},
		dialect.Background:     {{name: "background", from: anyState, do: (*stream).startBackground}},
		dialect.Message:        {{name: "message", from: headed, when: (*stream).followsHeading, do: (*stream).replaceTitle}},
		dialect.Detail:         {{name: "detail", from: headed, when: (*stream).isNearReport, do: (*stream).extendTitle}},
		dialect.NextStack:      {{name: "next-stack", from: anyState, do: (*stream).expectStack}},
		dialect.BystanderStack: {{name: "bystander", from: anyState, do: (*stream).expectBystander}},
		dialect.FailedThread:   {{name: "failed-thread", from: anyState, do: (*stream).blameThread}},
		dialect.Thread: {
			{name: "bystander", from: anyState, when: (*stream).isOtherThread, do: (*stream).expectBystander},
			{name: "next-stack", from: anyState, do: (*stream).expectStack},
		},
		dialect.ReportEnd: {{name: "report-end", from: anyState, do: (*stream).endReport}},

		dialect.Oops: {
			{name: "oops-under-heading", from: anyState, when: (*stream).awaitsOops, do: (*stream).countOops},
			{name: "oops", from: anyState, do: (*stream).startWithOops},
		},
		dialect.Sequel: {
			{name: "sequel", from: anyState, when: (*stream).hasCause, do: (*stream).expectDump},
			{name: "reason", from: anyState, do: (*stream).startWithReason},
		},
		dialect.DumpStart: {
			{name: "own-dump", from: anyState, when: (*stream).awaitsDump, do: (*stream).startDump},
			{name: "other-dump", from: anyState, when: (*stream).isOwnReport, do: (*stream).passReport},
		},
		dialect.NextDump: {
			{name: "next-dump", from: anyState, when: (*stream).takesDumps, do: (*stream).expectDump},
			{name: "background", from: anyState, do: (*stream).startBackground},
		},
		dialect.DumpEnd:   {{name: "dump-end", from: idle | headed | inStack, when: (*stream).isOwnReport, do: (*stream).endReport}},
		dialect.Registers: {{name: "more-registers", from: idle | inStack, when: (*stream).showsMoreRegisters, do: (*stream).expectStack}},
		dialect.Aside: {
			{name: "link-register", from: faulted, when: (*stream).isSameFamily, do: (*stream).addRegisterFrame},
			{name: "excerpt", from: anyState, do: (*stream).addExcerpt},
		},
		dialect.Release: {{name: "release", from: anyState, do: (*stream).noteRelease}},
		dialect.ABI:     {{name: "abi", from: anyState, do: (*stream).noteABI}},

		dialect.MapRow: {
			{name: "map-row", from: anyState, when: (*stream).continuesMap, do: (*stream).addMapRow},
			{name: "map-start", from: anyState, do: (*stream).startMap},
		},
		dialect.MapFiller:  {{name: "map-filler", from: anyState, when: (*stream).isInMap, do: (*stream).keepMapGoing}},
		dialect.OwnMapping: {{name: "own-mapping", from: anyState, do: (*stream).addOwnMapping}},
		dialect.Module:     {{name: "module", from: anyState, do: (*stream).addModule}},
		dialect.Callers:    {{name: "callers", from: anyState, do: (*stream).noteCallers}},
		dialect.Preamble:   {{name: "preamble", from: anyState, do: (*stream).keepWaiting}},
		dialect.Reset:      {{name: "reset", from: anyState, do: (*stream).forgetContext}},

		dialect.ProfileEntry:  {{name: "profile-entry", from: anyState, do: (*stream).startEntry}},
		dialect.SampleStart:   {{name: "sample", from: anyState, do: (*stream).startSample}},
		dialect.ProcessChange: {{name: "process-change", from: anyState, do: (*stream).changeProcess}},
		dialect.SampledFrame: {
			{name: "not-a-recording", from: anyState, when: (*stream).isOutsideRecording, do: (*stream).dropEvent},
			{name: "callchain", from: headed | withFrames, when: (*stream).continuesSample, do: (*stream).addSampledFrame},
			{name: "callchain-alone", from: anyState, do: (*stream).startSampleAtFrame},
		},

		dialect.ProfileStart: {{name: "profile-start", from: anyState, do: (*stream).noteWeighing}},
		dialect.ProfileEnd:   {{name: "report-end", from: anyState, do: (*stream).endProfile}},
		dialect.CountedStart: {{name: "counted-stack", from: anyState, do: (*stream).startCounted}},
		dialect.CountedFrame: {
			{name: "counted-frame", from: headed | inStack, when: (*stream).awaitsCount, do: (*stream).addCountedFrame},
			{name: "counted-frame-first", from: anyState, when: (*stream).beginsParagraph, do: (*stream).startCounted, again: true},
		},
		dialect.InlinedCall: {{name: "inlined-call", from: headed | inStack, when: (*stream).awaitsCount, do: (*stream).holdInlinedCall}},
		dialect.CountedPart: {{name: "counted-part", from: headed | inStack, when: (*stream).awaitsCount, do: (*stream).startPart}},
		dialect.Keys: {
			{name: "keys", from: headed | inStack, when: (*stream).continuesEntry, do: (*stream).addKeys},
			{name: "keys-first", from: anyState, when: (*stream).beginsParagraph, do: (*stream).startCounted, again: true},
		},
		dialect.Count: {{name: "count", from: headed | inStack, when: (*stream).awaitsCount, do: (*stream).takeCount}},

		dialect.Node: {
			{name: "callee", from: inStack, when: (*stream).descends, do: (*stream).descend},
			{name: "branch", from: anyState, do: (*stream).startBranch},
		},
		dialect.FlatPath: {{name: "flat-path", from: anyState, do: (*stream).expectFlatPath}},

		dialect.TestNews: {{name: "test-news", from: anyState, do: (*stream).takeNews}},

		dialect.Notice: {{name: "notice", from: anyState, do: (*stream).passNotice}},
	}
}

// frameTransitions decide where one trace ends and the next begins.
func frameTransitions() []transition {
	endsTrace := func(name string, from state, when func(*stream, *dialect.Event) bool) transition {
		return transition{name: name, from: from, when: when, do: (*stream).closeDraft, again: true}
	}
	return []transition{
		{name: "row-past-nine", from: idle | headed, when: (*stream).outgrowsPadding, do: (*stream).addFrameAsRow},
		{name: "first-frame", from: headed, when: (*stream).answersHeading, do: (*stream).addFirstFrame},
		{name: "borrowed-heading", from: headed, when: (*stream).borrowsHeading, do: (*stream).addFirstFrame},
		endsTrace("unanswered-heading", headed, nil),

		{name: "wrapped-address", from: inStack, when: (*stream).isWrappedAddress, do: (*stream).keepTraceGoing},
		endsTrace("other-producer", withFrames, (*stream).isOtherProducer),
		endsTrace("new-fault", withFrames, (*stream).isFault),
		{name: "stack-after-fault", from: faulted, do: (*stream).addFrame},

		{name: "next-number", from: inStack, when: (*stream).hasNextNumber, do: (*stream).addFrame},
		{name: "same-number", from: inStack, when: (*stream).hasSameNumber, do: (*stream).addFrame},
		endsTrace("other-number", inStack, (*stream).isNumbered),
		{name: "own-number", from: inStack, when: (*stream).hasNextOwnNumber, do: (*stream).addFrame},
		endsTrace("past-entry-point", inStack, (*stream).reachedEntryPoint),
		{name: "next-line", from: inStack, when: (*stream).isAdjacent, do: (*stream).addFrame},
		endsTrace("long-gap", inStack, (*stream).followsLongGap),
		endsTrace("first-frame-again", inStack, (*stream).repeatsFirstFrame),
		endsTrace("object-moved", inStack, (*stream).showsObjectMoved),
		endsTrace("separator", inStack, (*stream).followsSeparator),
		{name: "after-foreign-lines", from: inStack, do: (*stream).addFrame},

		{name: "further-stack", from: idle, when: (*stream).belongsToReport, do: (*stream).startTrace},
		{name: "stack-after-lone-frame", from: idle, when: (*stream).followsLoneFrame, do: (*stream).startStackAfterLoneFrame},
		{name: "adjoining-stack", from: idle, when: (*stream).adjoinsStack, do: (*stream).startBystander},
		{name: "further-thread", from: idle, when: (*stream).isFurtherThread, do: (*stream).startFurtherThread},
		{name: "mentioned", from: idle, when: (*stream).followsMention, do: (*stream).startWithMention, again: true},
		{name: "stack-alone", from: idle, do: (*stream).startWithFrame},
	}
}

// signalTransitions decide whether a signal is a crash of its own.
func signalTransitions() []transition {
	return []transition{
		{name: "signal-before-stack", from: beforeStack, when: (*stream).completesHeading, do: (*stream).mergeSignal},
		{name: "abort-before-stack", from: beforeStack, when: (*stream).abortsAfterReason, do: (*stream).mergeSignal},
		{name: "abort-after-stack", from: idle | inStack, when: (*stream).abortsAfterReason, do: (*stream).expectAbortStack},
		{name: "signal-handed-on", from: idle | inStack, when: (*stream).wasHandedOn, do: (*stream).expectAbortStack},
		{name: "signal-repeated", from: headed, when: (*stream).repeatsSignal, do: (*stream).mergeSignal},
		{name: "signal-after-its-name", from: headed, when: (*stream).followsOwnWords, do: (*stream).takeOverFromWords},
		{name: "signal-after-fault", from: faulted, when: (*stream).isSameFamily, do: (*stream).headFault},
		{name: "signal", from: anyState, do: (*stream).startWithSignal},
	}
}
