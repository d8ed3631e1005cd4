// The words that decide what a saying asks for. English is covered well; of other languages, negation and small words.
import { once } from '../../util/once.ts';
import { wordSet } from '../../util/text.ts';

/** Built on first use, since most hooks compare no words. */
export const vocabulary = once(() => ({
  /** Each marks the rest of its clause as unwanted. */
  negations: wordSet(`
    not no never dont doesnt cant cannot shouldnt mustnt isnt arent wont stop quit avoid nor
    nicht kein keine keinen nie niemals statt anstatt pas jamais nunca jamás não nao non mai niet geen nooit inte ikke
    aldrig aldri älä nigdy zamiast nem değil asla không đừng jangan bukan tidak не нет никогда вместо ні ніколи
    μην όχι לא אל لا ليس नहीं मत 不`),
  /** Each reverses what follows: "never commit without asking" wants the asking, as "ask before committing" does. */
  reversals: wordSet('without before until unless ohne sans sin sem senza без'),
  /** Each makes a single word enough of a rule, as in "use pnpm". */
  orders: wordSet('use always prefer remember only usa utilise benutze verwende nutze используй'),
  /** Each opens a clause that says where a rule holds. */
  scopes: wordSet('in for when whenever on'),
  /** Verbs that say nothing until they have an object. */
  bareVerbs: wordSet('touch edit add remove delete put move write read check look guess create keep leave skip lie'),
  /** Grammar, politeness, and the ways of saying that something is wrong. */
  empty: wordSet(`
    a an the this that thats these those it its is are was were be been being am to of in on at for from with by as and or
    so if then than into about up out off there theres here i im ive id me my we weve us our you youre youve u ur your
    they them their can could would should must will shall may might do does did doing done have has had what whats how
    why which who when whenever where please pls plz thanks thank sorry yes yeah ok okay oh ugh hmm hey dude claude wait
    nope nah noo well let lets now again just also too all any some every each ever still already really actually
    simply even very much more one ones other another same like way thing things stuff anything something everything
    time times said say saying told tell telling meant mean want wanted need needs needed supposed use using used uses
    run running ran runs make makes making made get gets getting got go going forward try always prefer remember only
    instead rather sure wrong incorrect right correct correctly properly mistake mistaken bad quite true undo redo revert
    back fix fixed work works working worked broke broken fail fails failing failed error errors change changes changed
    file files code repo repository project codebase future first last see seeing think know missed forgot help damn
    der die das ein eine ist es du wir hier bitte nein falsch schon wieder und immer benutze verwende nutze
    le la les un une est cest ce ça ne de tu ici faux toujours utilise et el los las eso esto está esta mal incorrecto
    aquí siempre usa por favor que y o isso errado sempre é è sbagliato
    это так неправильно неверно опять снова всегда используй а и я ты мы`),
}));
