// Finds the property names that a bundle may shorten: those that only our own code can see. It asks the type checker
// about every use of every name, and one use that may reach the outside keeps that name everywhere.
import { resolve } from 'node:path';
import * as ast from 'typescript/ast';
import { API, type Checker, type Symbol as Member, SymbolFlags, type Type, TypeFlags } from 'typescript/sync';

/** The language calls these by name, with no use in the source to show it. */
const PROTOCOLS = ['next', 'done', 'value', 'return', 'throw', 'then', 'toJSON', 'toString', 'valueOf', 'length'];

const isOurs = ({ declarations }: Member): boolean =>
  declarations.length > 0 && declarations.every(({ path }) => !path.includes('/node_modules/'));

/** Whether a member is spelled out in an interface, a type or a class, as opposed to inferred from a literal. */
const isDeclared = ({ declarations }: Member): boolean =>
  declarations.some(({ kind }) =>
    [
      ast.SyntaxKind.PropertySignature,
      ast.SyntaxKind.MethodSignature,
      ast.SyntaxKind.PropertyDeclaration,
      ast.SyntaxKind.MethodDeclaration,
    ].includes(kind),
  );

class Survey {
  /** The names that our code reads from objects of its own types. */
  readonly read = new Set<string>();
  readonly kept = new Set(PROTOCOLS);
  readonly #exposed = new Set<number>();
  readonly #checker: Checker;

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  /** Keeps every name that can be reached from a value of this type. */
  expose(type: Type | undefined): void {
    if (!type || this.#exposed.has(type.id)) return;
    this.#exposed.add(type.id);
    const inner: (Type | undefined)[] = [];
    if (type.isUnionType() || type.isIntersectionType()) inner.push(...type.getTypes());
    else if (type.isObjectType()) {
      if (type.isTypeReference()) inner.push(...this.#checker.getTypeArguments(type));
      inner.push(...type.getIndexInfos().map(({ valueType }) => valueType));
      for (const member of type.getProperties()) {
        this.kept.add(member.name);
        if (isOurs(member) || !member.declarations.length) inner.push(this.#checker.getTypeOfSymbol(member));
      }
      for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
        inner.push(this.#checker.getReturnTypeOfSignature(signature));
        inner.push(...signature.getParameters().map((parameter) => this.#checker.getTypeOfSymbol(parameter)));
      }
    }
    for (const each of inner) this.expose(each);
  }

  #membersOf(type: Type | undefined, name: string): Member[] {
    return (type?.isUnionType() ? type.getTypes() : [type]).flatMap((each) => each?.getProperty(name) ?? []);
  }

  /** A name that is read from JSON, or from a type of the platform or a library, is not ours to change. */
  #noteRead(name: string, members: readonly Member[]): void {
    // A module's exports are read like properties too, but are renamed by other rules.
    const isPrivate = members.every((member) => isOurs(member) && member.flags & SymbolFlags.ClassMember);
    (members.length && isPrivate ? this.read : this.kept).add(name);
  }

  /** A literal's keys are kept unless it is written where one of our types asks for them, or where no type asks. */
  #noteLiteral(literal: ast.ObjectLiteralExpression, writesRequests: boolean): void {
    const wanted = this.#checker.getContextualType(literal);
    for (const property of literal.properties) {
      if (ast.isSpreadAssignment(property) || !ast.isIdentifier(property.name)) continue;
      const members = this.#membersOf(wanted, property.name.text);
      const isAskedFor = members.length > 0 && members.every(isOurs);
      // Where requests are written, a literal with no stated type may become part of one.
      const isPrivate = writesRequests ? isAskedFor && members.some(isDeclared) : isAskedFor || !wanted;
      if (!isPrivate) this.kept.add(property.name.text);
    }
  }

  visit(node: ast.Node, writesRequests: boolean): void {
    const checker = this.#checker;
    if (ast.isPropertyAccessExpression(node)) {
      const member = checker.getSymbolAtLocation(node.name);
      this.#noteRead(node.name.text, member?.name === node.name.text ? [member] : []);
    } else if (ast.isObjectBindingPattern(node)) {
      const type = checker.getTypeAtLocation(node);
      for (const { dotDotDotToken, propertyName, name } of node.elements) {
        const key = propertyName ?? name;
        if (!dotDotDotToken && key && ast.isIdentifier(key)) this.#noteRead(key.text, this.#membersOf(type, key.text));
      }
    } else if (ast.isObjectLiteralExpression(node)) this.#noteLiteral(node, writesRequests);
    // Any string may be used as a key.
    else if (ast.isStringLiteral(node) || ast.isNoSubstitutionTemplateLiteral(node)) this.kept.add(node.text);
    // A cast or a type guard can put one of our types on data from outside.
    else if (ast.isAsExpression(node)) {
      const from = checker.getTypeAtLocation(node.expression);
      if (from && (from.flags & (TypeFlags.Unknown | TypeFlags.Any) || from.getStringIndexType()))
        this.expose(checker.getTypeAtLocation(node));
    } else if (ast.isTypePredicateNode(node) && node.type) {
      const from = checker.getTypeAtLocation(node.parameterName);
      if (from && (from.flags & (TypeFlags.Unknown | TypeFlags.Any) || from.getStringIndexType()))
        this.expose(checker.getTypeAtLocation(node.type));
    }
    node.forEachChild((child) => this.visit(child, writesRequests));
  }
}

/** The private names in `files`, which are all the source that `entry` reaches. `requestWriters` is a folder. */
export function privateNames(entry: string, files: readonly string[], requestWriters: string): string[] {
  const api = new API({ cwd: process.cwd() });
  try {
    const [{ program, checker }] = api.createSnapshot({ openProjects: [resolve('tsconfig.json')] }).getProjects();
    const sourceOf = (file: string): ast.SourceFile => {
      const source = program.getSourceFile(resolve(file));
      if (!source) throw new Error(`${file} is not part of tsconfig.json`);
      return source;
    };
    const survey = new Survey(checker);
    survey.expose(checker.getTypeOfSymbol(checker.getSymbolAtLocation(sourceOf(entry)) as Member));
    for (const file of files) survey.visit(sourceOf(file), file.startsWith(requestWriters));
    return [...survey.read].filter((name) => /^\w+$/.test(name) && !survey.kept.has(name)).sort();
  } finally {
    api.close();
  }
}
