package redact

import (
	"slices"
	"strings"
)

// A vendor marks its tokens with prefixes.
type vendor struct {
	prefixes prefixes
	minBody  int // low for a prefix that nothing else has, so that a token cut short is still caught
	form     tokenForm
}

type tokenForm int

const (
	distinct tokenForm = iota // nothing else starts like this
	common                    // names start like this too, so the rest must look random
	capitals                  // the rest is capitals and digits
	dotted                    // as common, with parts between dots
	webhook                   // an address whose path is the secret
)

type prefixes = []string

var vendors = []vendor{
	{prefixes{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, 8, distinct}, // GitHub
	{prefixes{"glpat-"}, 8, dotted}, // GitLab
	{prefixes{"glptt-", "gldt-"}, 16, common},
	{prefixes{"glrt-"}, 16, dotted},
	{prefixes{"ATATT", "ATBB"}, 24, common}, // Atlassian
	{prefixes{"sk-"}, 8, common},            // OpenAI, Anthropic, OpenRouter, DeepSeek
	{prefixes{"gsk_"}, 16, common},          // Groq
	{prefixes{"xai-"}, 16, common},          // xAI
	{prefixes{"pplx-"}, 16, common},         // Perplexity
	{prefixes{"hf_"}, 16, common},           // Hugging Face
	{prefixes{"r8_"}, 16, common},           // Replicate
	{prefixes{"nvapi-"}, 16, common},        // NVIDIA
	{prefixes{"tvly-"}, 16, common},         // Tavily
	{prefixes{"pcsk_"}, 16, common},         // Pinecone
	{prefixes{"lsv2_"}, 16, common},         // LangSmith
	{prefixes{"sk_"}, 16, common},           // Stripe, Clerk, ElevenLabs
	{prefixes{"sk_live_"}, 8, distinct},     // Stripe
	{prefixes{"sk_test_"}, 8, common},
	{prefixes{"rk_live_"}, 8, distinct},
	{prefixes{"rk_test_"}, 8, common},
	{prefixes{"whsec_"}, 8, distinct},
	{prefixes{"sq0atp-", "sq0csp-"}, 16, common},                   // Square
	{prefixes{"shpat_", "shpca_", "shppa_", "shpss_"}, 16, common}, // Shopify
	{prefixes{"AKIA"}, 8, capitals},                                // AWS
	{prefixes{"ASIA"}, 16, capitals},
	{prefixes{"LTAI"}, 12, common},   // Alibaba Cloud
	{prefixes{"AKID"}, 24, common},   // Tencent Cloud
	{prefixes{"AIza"}, 12, distinct}, // Google
	{prefixes{"ya29."}, 12, dotted},
	{prefixes{"GOCSPX-"}, 12, distinct},
	{prefixes{"1//0"}, 24, common},
	{prefixes{"dop_v1_", "doo_v1_", "dor_v1_"}, 16, common}, // DigitalOcean
	{prefixes{"HRKU-"}, 16, common},                         // Heroku
	{prefixes{"nfp_"}, 16, common},                          // Netlify
	{prefixes{"rnd_"}, 24, common},                          // Render
	{prefixes{"fo1_"}, 16, common},                          // Fly.io
	{prefixes{"sbp_", "sb_secret_"}, 16, common},            // Supabase
	{prefixes{"pscale_"}, 24, common},                       // PlanetScale
	{prefixes{"dapi"}, 32, common},                          // Databricks
	{prefixes{"hvs.", "hvb."}, 16, common},                  // Vault
	{prefixes{"dp.pt.", "dp.st."}, 16, dotted},              // Doppler
	{prefixes{"pul-"}, 32, common},                          // Pulumi
	{prefixes{"tskey-"}, 16, common},                        // Tailscale
	{prefixes{"AGE-SECRET-KEY-"}, 16, capitals},             // age
	{prefixes{"npm_"}, 16, common},                          // npm
	{prefixes{"pypi-"}, 16, common},                         // PyPI
	{prefixes{"rubygems_"}, 16, common},                     // RubyGems
	{prefixes{"dckr_pat_", "dckr_oat_"}, 8, distinct},       // Docker
	{prefixes{"AKCp"}, 24, common},                          // Artifactory
	{prefixes{"CCIPAT_"}, 16, common},                       // CircleCI
	{prefixes{"bkua_"}, 16, common},                         // Buildkite
	{prefixes{"sqa_", "sqp_", "squ_"}, 32, common},          // SonarQube
	{prefixes{"sntrys_", "sntryu_"}, 16, common},            // Sentry
	{prefixes{"glsa_"}, 16, common},                         // Grafana
	{prefixes{"glc_"}, 24, common},
	{prefixes{"NRAK-"}, 16, capitals},                 // New Relic
	{prefixes{"phx_"}, 24, common},                    // PostHog
	{prefixes{"PMAK-"}, 16, common},                   // Postman
	{prefixes{"lin_api_", "lin_oauth_"}, 8, distinct}, // Linear
	{prefixes{"ntn_"}, 24, common},                    // Notion
	{prefixes{"figd_"}, 16, common},                   // Figma
	{prefixes{"CFPAT-"}, 16, common},                  // Contentful
	{prefixes{"pat-na1-", "pat-eu1-"}, 24, common},    // HubSpot
	{prefixes{"SG."}, 16, dotted},                     // SendGrid
	{prefixes{"xkeysib-"}, 16, common},                // Brevo
	{prefixes{"re_"}, 24, common},                     // Resend
	{prefixes{"xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"}, 8, distinct}, // Slack
	{prefixes{":AA"}, 30, common}, // Telegram, after the bot's number
	{prefixes{"eyJ"}, 12, dotted}, // a JSON Web Token
	{prefixes{"hooks.slack.com/"}, 16, webhook},
	{prefixes{"/api/webhooks/"}, 16, webhook},                // Discord
	{prefixes{"/open-apis/bot/v2/hook/"}, 16, webhook},       // Lark
	{prefixes{".webhook.office.com/webhookb2"}, 16, webhook}, // Teams
}

func (v vendor) find(s *scanner, prefix span) {
	at, start := prefix.start, prefix.end
	if at < s.vendorTo || !slices.Contains(v.prefixes, prefix.of(s.text)) {
		return
	}
	insideWord := isAlphanumeric(s.text[at]) && isAlphanumeric(byteAt(s.text, at-1)) && !endsEscape(s.text, at)
	if insideWord && v.form != distinct {
		return
	}
	end := skip(upTo(s.text, start+maxJudged), start, v.form.holds)
	body := s.text[start:end]
	if len(body) < v.minBody || !v.form.accepts(body) {
		return
	}
	end = skip(s.text, end, v.form.holds)
	s.vendorTo = end
	end = skipBack(s.text, end, end-start, func(char byte) bool { return char == '.' })
	if v.form == webhook {
		at = start
	}
	s.withhold(span{at, end})
}

// holds reports whether a token can go on with the character.
func (f tokenForm) holds(char byte) bool {
	switch f {
	case capitals:
		return isUpper(char) || isDigit(char)
	case dotted:
		return isNameByte(char)
	case webhook:
		return isWordByte(char) || char == '/' || char == '@'
	default:
		return isWordByte(char)
	}
}

// accepts tells the rest of a token from a placeholder, and from words as in "sk-1234-fix-login".
func (f tokenForm) accepts(body string) bool {
	const shortestRun = 8
	const maxShortHash = 12 // a branch may end in one
	run := longestRun(body)
	switch {
	case len(run) < minValue || isMask(body):
		return false
	case f == capitals:
		return !strings.HasSuffix(body, "EXAMPLE")
	case f == distinct:
		return oddness(run)*2 > -len(run) && has(body, isDigit) || oddness(body) > 0
	case isHex(run):
		return len(run) > maxShortHash
	case len(run) >= minLongRandom && has(run, isDigit):
		return oddness(run)*2 > -len(run)
	}
	return looksGenerated(body) || len(run) >= shortestRun && looksRandom(run)
}

// findUnlistedToken recognises the usual form of a token, a short prefix and a long
// random run, for vendors that are not in the table.
func (s *scanner) findUnlistedToken(run span) {
	const maxPrefix = 20
	start := skipBack(s.text, run.start, maxPrefix+1, isWordByte)
	if start < run.start && endsEscape(s.text, start+1) {
		start++
	}
	prefix := s.text[start:run.start]
	isPrefix := len(prefix) >= 3 && len(prefix) <= maxPrefix && isLetter(prefix[0])
	if run.end-run.start < minRun || !isPrefix || isID(prefix) {
		return
	}
	body := upTo(run.of(s.text), maxJudged)
	inPath := isOneOf(byteAt(s.text, start-1), "/+") || isOneOf(byteAt(s.text, run.end), "/+")
	oneCase := !has(prefix, isUpper) || !has(prefix, isLower)
	secretHex := isHex(body) && tokenPrefixWords.hasWordOf(prefix) && !harmlessQualifiers.hasWordOf(prefix)
	if !inPath && oneCase && (looksGenerated(body) || secretHex) {
		s.withhold(span{start, skip(s.text, run.end, isWordByte)})
	}
}

// tokenPrefixWords tell a hexadecimal token from a name that ends in a hash.
var tokenPrefixWords = wordList{"key", "token", "tok", "secret", "api", "pat", "sk", "live"}
