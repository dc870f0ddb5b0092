// Words that hint at what a sentence is for, in ten widely used languages. They only rank: a sentence in a language that
// is missing here is still found by its form and its rare words, and by a later message that asks about it.

const LETTER = '[a-zß-ɏа-џ]';

/**
 * A test for any of some words, given in lower case with `|` between them. `words` match whole, or as the start of a
 * word if they end in `*`. `fragments` match anywhere, which suits compounds and scripts that do not space words.
 */
function cue(words: string, fragments: string): RegExp {
  return new RegExp(`(?<!${LETTER})(?:${words.replaceAll('*', `${LETTER}{0,12}`)})(?!${LETTER})|${fragments}`);
}

/** The speaker says outright that this should last. */
export const FROM_NOW_ON = cue(
  'from (?:now|here) on|going forward|in future|for future reference|for the record|at all times|under no circ*|' +
    '(?<!(?:i|you|to|we|always|still|and) )remember(?= that|:|,| my| i )|(?:keep|bear) in mind|note that|important:|rule:|' +
    'a partir de ahora|de ahora en adelante|recuerda que|ten en cuenta|a partir de agora|de agora em diante|lembre-se|' +
    "désormais|dorénavant|à partir de maintenant|retiens|n'oublie pas|ab (?:jetzt|sofort)|künftig|merke? dir|" +
    "d'ora in (?:poi|avanti)|ricorda che|" +
    'отныне|впредь|с этого момента|запомни*',
  '从现在|從現在|今后|以后[请都别不]|记住|記住|今後|これからは|覚えて[おい]|앞으로|기억해',
);

/** Always, never, must and the like. They also occur in small talk, so they count only beside `REPLYING`. */
export const ABSOLUTE = cue(
  "never|always|must|only|avoid|do not|don't|dont|stop|no more|make sure|cannot|can't|prefer*|" +
    'nunca|jamás|siempre|sempre|solo|sólo|apenas|evit*|prefier*|prefir*|no (?:me |le )?(?:uses|pongas|escribas|digas)|' +
    'não (?:use|me)|jamais|toujours|uniquement|évite*|préfère|nie|niemals|immer|stets|nur|keine*|mai|non usare|' +
    'никогда|всегда|только|нельзя|не (?:использ*|пиши*|надо)',
  '不要|不能|不许|别用|請勿|请勿|禁止|必须|必須|务必|一律|始终|永远|只用|必ず|ないで|絶対|常に|항상|절대|반드시|지 ?마',
);

/** A clause that opens as an order does: "Never …", "Please only …". */
export const ORDER = new RegExp(
  '(?:^|[,:;] |^(?:and|but|also|oh|ok) )(?:please |bitte |por favor,? )?' +
    "(?:never|always|only|avoid|do not|don't|dont|stop|no more|make sure|you (?:must|should (?:always|never)|may not)|" +
    `nunca|jamás|siempre|sempre|ne \\S+ (?:jamais|pas|plus)|n'\\S+ (?:jamais|pas|plus)|никогда не|всегда)(?!${LETTER})` +
    // Small talk borrows these words: "Never mind", "Always been a fan", "Don't worry".
    '(?! (?:an?|so|been|have|had|mind|worry|know|think|feel|love|be afraid|heard|saw|give up|here|there|good|great|[a-z]{3,}ed)\\b)',
);

/** The sentence is about how to reply. */
export const REPLYING = cue(
  'answers?|repl(?:y|ies)|respon*|write|use|using|speak|address me|mention|suggest|recommend|format*|explain|' +
    'contest*|escrib*|escrev*|uses|usa|usar*|utili[sz]*|habla*|répon*|écri*|parle*|tutoie*|vouvoie*|antwort*|schreib*|' +
    'verwend*|benutz*|duz*|siez*|rispon*|scrivi*|' +
    'отвеча*|ответ*|пиши*|использ*|обращайся',
  '回答|回复|回覆|使用|[要别只请]用|答え|返事|返信|使[わっ]|書[いか]|대답|답변|답해|사용|쓰지',
);

/** Asks for a manner of reply with no word such as "always": "Keep it short", "Answer in French". */
export const MANNER = cue(
  '^(?:please )?(?:(?:answer|reply|respond|speak|talk)(?: to me)? (?:in|with|as|like|using)|' +
    'keep (?:it (?:short|brief|simple|formal|under)|(?:your |all |the )?(?:answers|replies|responses))|be (?:brief|concise|direct|formal)|use (?:metric|imperial|british|american))|' +
    "i(?: want|'d like| need) (?:you to|your|all)|(?:for|in) (?:all|every) (?:\\S+ )?(?:answers?|repl*|examples?|code|messages?)|" +
    "^(?:please,? no|bitte keine?|por favor,? sin) \\S+|^(?:no|sin|sem|keine?|pas d[e']|без) ?(?:\\S+ ){0,2}\\S+ (?:please|por favor|bitte|s'il|пожалуйста)",
  '请用.{1,6}回[答复]|で答えて|로 (?:대답|답변|답)해',
);

/** Conditions and diets that make an ordinary answer unsafe or useless. */
export const HEALTH = cue(
  'vegan*|végan*|vegetari*|végétari*|wegetari*|pescatarian|halal|kosher|c[eo]+liac*|cel[ií]ac*|gluten*|la[ck]tos*|' +
    'pregnan*|embarazada|enceinte|schwanger|incinta|grávida|ast?h?ma|asthmati*|epilep*|diagnos(?:ed|ticad*)|medication*|prescri(?:bed|ption)|' +
    'wheelchair|colou?r-?blind|deaf|dyslexi*|adhd|autis*|pacemaker|blood (?:thinners?|pressure)|insulin*|\\d+ ?mg|' +
    "(?:don't|do not|can't|cannot) (?:eat|drink)|can't have (?:any )?(?:dairy|nuts|sugar|alcohol|caffeine)|screen reader|uczul*|dị ứng|беремен*|астм*|веган*|вегетариан*",
  'all?[eé]r[gj][iye]|intol[eé]ran|unverträglich|diab[eéè]t|алл?ерг|диабет|αλλεργ|过敏|過敏|糖尿|哮喘|怀孕|素食|吃素|アレルギ|喘息|妊娠|持病|' +
    '알레르기|알러지|당뇨|임신|채식|حساسية|एलर्जी|แพ้|אלרגי',
);

/** The speaker says who they are, where they live or what they do. */
export const IDENTITY = cue(
  "(?:my|our) (?:\\S+ ){0,2}(?:name|address|birthday|pronouns|time ?zone|budget|deadline)(?: is| are|'s)|call me|i go by|" +
    "i(?: am|'m) (?:\\d\\d|based in|from|called)|i (?:live|work) (?:in|at|as|for|on)|i was born|(?:is|are) (?:called|named)|" +
    'me llamo|se llama|mi nombre|llámame|vivo (?:en|a|in|em)|trabajo (?:en|como|de)|meu nome|me chamo|chamo-me|moro (?:em|n[oa])|' +
    "[ms]'appelle|appelle-moi|j'habite|je travaille|hei(?:ß|ss)[et]|mein name|nenn mich|ich (?:wohne|lebe|arbeite)|" +
    'mi chiamo|si chiama|abito|зовут|я (?:живу|работаю)',
  '我叫|叫我|名字[是叫]|我住在|我的生日|名前は|と申します|と呼んで|に住んで|誕生日は|이름은|에 살',
);

/** A request for something that may have been said before, with or without a question mark. */
export const ASKING = cue(
  '^(?:what*|when|where|which|who|why|how)(?! an? )(?!.*!$)|(?:remind|tell|give|show) me|you (?:said|told|mentioned|suggested|recommended|gave)|' +
    '(?:i|we) (?:told you|mentioned|discussed|talked about)|earlier|recuérdame|dime|cuál|dijiste|rappelle-moi|dis-moi|' +
    'erinnere mich|sag mir|ricordami|dimmi|напомни*|скажи*',
  '什么|什麼|多少|哪|告诉我|之前|教えて|だっけ|알려|뭐였',
);
