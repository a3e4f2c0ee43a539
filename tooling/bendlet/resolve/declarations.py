"""Adds one parsed declaration to the program."""

from bendlet.parse import syntax
from bendlet.parse.scanner import unexpected
from bendlet.resolve import core
from bendlet.resolve.bodies import Queue
from bendlet.resolve.program import Module
from bendlet.resolve.terms import TermResolver


def declare(declaration: syntax.Declaration, module: Module) -> core.Datatype | core.Definition:
    resolver = TermResolver(module)
    match declaration:
        case syntax.TypeDeclaration():
            return declare_datatype(declaration, resolver)
        case syntax.Law(name, parameters, result):
            return declare_signature(name, parameters, result, resolver)
        case syntax.Def():
            return declare_def(declaration, resolver)


def fresh_global(name: syntax.Name, module: Module) -> str:
    return module.fresh(name.text, name.span, module.program.has_global, "a fresh name")


def telescope(parameters: list[syntax.Parameter], resolver: TermResolver) -> core.Telescope:
    """Resolve the parameters' types, and leave the parameters in scope."""
    resolved: core.Telescope = []
    for parameter in parameters:
        span = parameter.name.span
        type_ = resolver.term(parameter.type) if parameter.type else core.QuantSort(span)
        binder = core.Binder(span, parameter.name.text, parameter.quantity)
        resolver.scope.bind(binder.name, binder)
        resolved.append((binder, type_))
    return resolved


def declare_datatype(declaration: syntax.TypeDeclaration, resolver: TermResolver) -> core.Datatype:
    module, program = resolver.module, resolver.program
    name = fresh_global(declaration.name, module)
    parameters = telescope(declaration.parameters, resolver)
    datatype = core.Datatype(declaration.name.span, name, parameters, resolver.term(declaration.kind), [])
    program.globals[name] = datatype
    for variant in declaration.variants:
        span, mark = variant.name.span, resolver.scope.mark()
        full = module.fresh(variant.name.text, span, program.has_constructor, "a fresh constructor name")
        constructor = core.Constructor(span, full, name, telescope(variant.fields, resolver))
        resolver.scope.unwind(mark)
        datatype.constructors.append(constructor)
        program.constructors[full] = constructor
    return datatype


def declare_signature(
    name: syntax.Name, parameters: list[syntax.Parameter], result: syntax.Term, resolver: TermResolver
) -> core.Definition:
    full = fresh_global(name, resolver.module)
    resolved = telescope(parameters, resolver)
    type_ = core.arrows(resolved, resolver.term(result))
    template_count = sum(parameter.is_template for parameter in parameters)
    definition = core.Definition(name.span, full, type_, template_count, [binder for binder, _ in resolved])
    resolver.program.globals[full] = definition
    return definition


def declare_def(declaration: syntax.Def, resolver: TermResolver) -> core.Definition:
    name = declaration.name
    known = resolver.program.globals.get(resolver.module.full_name(name.text, name.span))
    if isinstance(known, core.Definition) and known.body is None and not known.span.source.is_base:
        definition = known
        require_bare_parameters(declaration, definition)
    elif declaration.result is None:
        fresh_global(name, resolver.module)
        reason = f"a def with no return type fills a law; no law named {name.text} is in scope"
        raise unexpected(declaration.after_parameters, f"'->' ({reason})")
    else:
        definition = declare_signature(name, declaration.parameters, declaration.result, resolver)
    return fill(definition, declaration, resolver)


def fill(definition: core.Definition, declaration: syntax.Def, resolver: TermResolver) -> core.Definition:
    # The body gets binders of its own, so that a recursive call cannot confuse them with the signature's.
    definition.parameters = [core.Binder(each.name.span, each.name.text) for each in declaration.parameters]
    for binder in definition.parameters:
        resolver.scope.bind(binder.name, binder)
    definition.unsafe = declaration.unsafe
    if declaration.body:
        definition.body = resolver.bodies.body(declaration.body, Queue(definition.parameters))
    return definition


def require_bare_parameters(declaration: syntax.Def, law: core.Definition) -> None:
    """The def that fills a law only names its parameters: the law has given the types."""
    after = declaration.after_parameters
    for parameter in declaration.parameters:
        if parameter.is_template or not isinstance(parameter.type, syntax.QuantSort | None):
            raise unexpected(after, "a name")
    if len(declaration.parameters) < law.template_count:
        raise unexpected(after, f"a name for each ~ clause of the law ({law.template_count})")
    if declaration.result:
        raise unexpected(after, "':'")
