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
  'from (?:now|here) on|going forward|in future|at all times|' +
    '^(?:please )?remember(?= that|:|,| my| i )|keep in mind|' +
    'a partir de ahora|de ahora en adelante|a partir de agora|' +
    'désormais|dorénavant|à partir de maintenant|ab (?:jetzt|sofort)|' +
    "d'ora in (?:poi|avanti)|" +
    'отныне|впредь|с этого момента|запомни*',
  '从现在|今后|以后[请都别不]|记住|記住|今後|これからは|앞으로|기억해',
);

/** Always, never, must and the like. They also occur in small talk, so they count only beside `REPLYING`. */
export const ABSOLUTE = cue(
  "never|always|must|only|avoid|do not|don't|dont|stop|no more|make sure|cannot|can't|prefer*|" +
    'nunca|siempre|sempre|solo|evit*|no uses|' +
    'não use|jamais|toujours|nie|niemals|immer|nur|keine*|mai|' +
    'никогда|всегда|только|не использ*',
  '不要|不能|不许|别用|请勿|禁止|必须|务必|一律|始终|永远|只用|必ず|ないで|絶対|常に|항상|절대|반드시|지 ?마',
);

/** A clause that opens as an order does: "Never …", "Please only …". */
export const ORDER = new RegExp(
  '(?:^|[,:;] |^(?:and|but|also|oh|ok) )(?:please |bitte |por favor,? )?' +
    "(?:never|always|only|avoid|do not|don't|dont|stop|no more|make sure|you must|" +
    `nunca|siempre|sempre|n(?:e |')\\S+ (?:jamais|pas|plus)|никогда не|всегда|ніколи|nigdy|nooit|asla|jangan)(?!${LETTER})` +
    // Small talk borrows these words: "Never mind", "Always been a fan", "Don't worry".
    '(?! (?:an?|so|been|have|had|mind|worry|know|think|feel|love|be afraid|heard|saw|give up|here|there|good|great|[a-z]{3,}ed)\\b)',
);

/** The sentence is about how to reply. */
export const REPLYING = cue(
  'answers?|repl(?:y|ies)|respon*|write|use|using|speak|mention|suggest|recommend|format*|explain|' +
    'contest*|escrib*|escrev*|uses|usa|usar*|utili[sz]*|habla*|répon*|écri*|parle*|tutoie|antwort*|schreib*|' +
    'verwend*|benutz*|rispon*|scrivi*|' +
    'отвеча*|ответ*|пиши*|использ*',
  '回答|回复|使用|[要别只请]用|答え|返事|返信|使[わっ]|書[いか]|대답|답변|답해|사용|쓰지',
);

/** Asks for a manner of reply with no word such as "always": "Keep it short", "Answer in French". */
export const MANNER = cue(
  '^(?:please )?(?:(?:answer|reply|respond|speak|talk)(?: to me)? (?:in|with|as|like)|keep (?:it short|(?:\\S+ )?(?:answers|replies|responses))|' +
    'be (?:brief|concise)|use (?:metric|imperial))|i(?: want| need) you to|(?:for|in) all (?:answers|replies|examples)|^no \\S+ please',
  '请用.{1,6}回[答复]|で答えて|로 (?:대답|답변|답)해',
);

/** Conditions and diets that make an ordinary answer unsafe or useless. */
export const HEALTH = cue(
  'vegan*|végan*|vegetari*|végétari*|halal|kosher|c[eo]+liac*|cel[ií]ac*|gluten*|la[ck]tos*|' +
    'pregnan*|embarazada|enceinte|schwanger|grávida|asth?ma*|epilep*|diagnosed|medication*|prescri(?:bed|ption)|' +
    'wheelchair|colou?r-?blind|deaf|pacemaker|blood (?:thinners?|pressure)|insulin*|\\d+ ?mg|' +
    "(?:don't|do not|can't|cannot) (?:eat|drink)|uczul*|dị ứng|беремен*",
  'all?[eé]r[gj][iye]|intol[eé]ran|diab[eéè]t|алл?ерг|диабет|αλλεργ|过敏|過敏|糖尿|怀孕|素食|アレルギ|妊娠|' +
    '알레르기|당뇨|임신|حساسية|एलर्जी|แพ้|אלרגי',
);

/** The speaker says who they are, what they do or where they live. Names and places are rare words too, so this list can be short. */
export const IDENTITY = cue(
  "my (?:\\S+ )?(?:name|address|birthday)(?: is|'s)|call me|^i(?: am|'m) an?|i (?:live|work) (?:in|at|as|for)|" +
    "me llamo|meu nome|m'appelle|heiße|mi chiamo|зовут",
  '我叫|名前は|이름은',
);

/** A request for something that may have been said before, with or without a question mark. */
export const ASKING = cue(
  '^(?:what*|when|where|which|who|why|how)(?! an? )(?!.*!$)|(?:remind|tell|give|show) me|you (?:said|told|mentioned|suggested|recommended|gave)|' +
    '(?:i|we) (?:told you|mentioned|discussed|talked about)|earlier|recuérdame|rappelle-moi|erinnere mich|ricordami|напомни*',
  '什么|多少|哪|告诉我|之前|教えて|だっけ|알려|뭐였',
);
