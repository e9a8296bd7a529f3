package model_test

import (
	"strings"
	"testing"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

// refuses answers every request that holds match with an error.
func refuses(match string, status int, message string) scripted.Reply {
	return scripted.Reply{Match: match, Repeat: scripted.Forever, Status: status, Body: `{"error":{"message":"` + message + `"}}`}
}

var agrees = scripted.Reply{Text: "ok", Repeat: scripted.Forever}

// goOn has the model answer req, and then one more message, which must pass at its first attempt.
func goOn(t *testing.T, client *model.Client, req model.Request, next *model.Message) model.Reply {
	t.Helper()
	reply := complete(t, client, req)
	req.Messages = append(answered(t, req.Messages, reply), next)
	req.OnRetry = func(retry model.Retry) { t.Errorf("refused again: %v", retry.Cause) }
	equal(t, complete(t, client, req).Warning, "")
	return reply
}

func TestARefusedImageDoesNotPoisonTheConversation(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		for _, refusal := range []scripted.Reply{
			refuses("dHdv", 400, "Could not process image"),
			refuses("dHdv", 500, "image input is not supported - hint: provide the mmproj"),
			refuses("dHdv", 422, "content must be a string"),
			refuses("dHdv", 413, "too big"),
		} {
			client, server := serve(t, speaking(protocol, noRetries), refusal, agrees)
			reply := goOn(t, client, withImages(), user("and this", picture("new")))
			holds(t, reply.Warning, "mock/m gets a note in place of the images", "since mock answered")
			holds(t, lastBody(server), "An image was left out", "bmV3")
		}
	})
}

func TestARefusedImageCostsNoEarlierOne(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		for words, stay := range map[string]bool{"Could not process image": true, "At most 2 image(s) may be provided": false} {
			client, server := serve(t, speaking(protocol, noRetries), refuses("YmFk", 400, words), agrees)
			req := withImages()
			for range 2 {
				req.Messages = append(answered(t, req.Messages, complete(t, client, req)), user("next", picture("bad")))
			}
			goOn(t, client, req, user("and this", picture("new")))
			holds(t, lastBody(server), "bmV3")
			equal(t, strings.Contains(lastBody(server), "dHdv"), stay)
		}
	})
}

func TestOtherFailuresCostNoImage(t *testing.T) {
	busy := scripted.Reply{Status: 429, Body: "too many images per minute", Headers: map[string]string{"Retry-After": "0"}}
	client, server := serve(t, plain, busy, scripted.Reply{Text: "ok"}, refuses("", 400, "bad temperature"))
	equal(t, complete(t, client, withImages()).Message.Conceded, nil)
	holds(t, lastBody(server), "dHdv")
	holds(t, fail(t, client, withImages()).Message, "bad temperature")
	equal(t, len(server.Requests()), 4)
}

// Claude's signatures hold only while all before them is the same, which a compaction ends.
func TestStaleSignaturesAreDroppedAndLaterOnesKept(t *testing.T) {
	for protocol, words := range map[string]string{
		model.Messages:  "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
		model.Responses: "The encrypted content could not be verified.",
	} {
		client, server := serve(t, speaking(protocol), refuses(scripted.Sign("thought 1"), 400, words),
			scripted.Reply{Reasoning: "thought {{n}}", Text: "ok", Repeat: 3})
		req := hello()
		req.Variant = "high"
		req.Messages = append(answered(t, req.Messages, complete(t, client, req)), user("more"))
		goOn(t, client, req, user("more"))
		holds(t, lastBody(server), scripted.Sign("thought 2"))
	}
}

func TestRolesAlternateWhereTheServerDemandsIt(t *testing.T) {
	client, server := serve(t, plain, refuses(`"failed"},{"role":"user"`, 500, "Conversation roles must alternate user/assistant"), agrees)
	req := withImages()
	req.Messages = append(req.Messages, user("failed"), &model.Message{Role: model.Assistant}, user("again"))
	equal(t, goOn(t, client, req, user("more")).Warning, "")
	var roles []string
	for _, rest := range strings.Split(lastBody(server), `"role":"`)[1:] {
		roles = append(roles, rest[:1])
	}
	equal(t, strings.Join(roles, ""), "uatauauau")
	holds(t, lastBody(server), `"failed\n\nagain"`)
}

func TestARefusedEffortIsLeftOut(t *testing.T) {
	client, _ := serve(t, speaking(model.Ollama), refuses(`"think":true`, 400, "m does not support thinking"), agrees)
	req := hello()
	req.Variant = "high"
	holds(t, goOn(t, client, req, user("more")).Warning, "runs without the effort high", "does not support thinking")

	client, server := serve(t, speaking(model.Responses), refuses(`"summary"`, 400, "You must be verified to generate reasoning summaries"), agrees)
	goOn(t, client, req, user("more"))
	holds(t, lastBody(server), `"reasoning":{"effort":"high"}`)
}
