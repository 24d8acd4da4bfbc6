const LONGEST_LABEL = 200;

/** A header or keyword without its case, accents, spacing or punctuation. */
export function fold(text: string): string {
  return text
    .slice(0, LONGEST_LABEL)
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** A test for any of some comma-separated words, however they are cased, accented or spaced. */
export function anyOf(words: string): (text: string) => boolean {
  let folded: Set<string> | undefined;
  return (text) => (folded ??= new Set(words.split(',').map(fold))).has(fold(text));
}

export const isStudentRole = anyOf(`student, students, learner, pupil, auditor, StudentEnrollment,
  étudiant, étudiante, estudiante, estudante, alumno, alumna, aluno, aluna, studente, studentin,
  student/in, studierende, teilnehmer, teilnehmer/in, deelnemer, opiskelija, öğrenci, студент,
  学生, 學生, 학생`);

export const isStaffRole = anyOf(`instructor, instructors, teacher, teachers, non-editing teacher,
  editingteacher, professor, prof, lecturer, faculty, staff, course staff, TA, TAs, GTA, head TA,
  teaching assistant, teaching assistants, assistant, tutor, tutors, grader, graders, reader,
  marker, designer, course builder, observer, guest, admin, administrator, TeacherEnrollment,
  TaEnrollment, DesignerEnrollment, ObserverEnrollment, enseignant, enseignante, profesor,
  profesora, docente, docent, dozent, dozent/in, trainer/in, lehrer, преподаватель, 教师, 教師`);

export const isGone = anyOf(`dropped, drop, dropped out, withdrawn, withdrew, withdraw, unenrolled,
  not enrolled, inactive, suspended, deleted, removed, cancelled, canceled, disabled, unavailable,
  rejected, concluded, banned, invited, pending, waitlist, waitlisted, waiting, not current`);

export const isSummary = anyOf(`points, points possible, max points, total, totals, grand total,
  subtotal, sum, count, average, averages, class average, avg, mean, median, date`);

export const isPlaceholder = anyOf(`n/a, none, null, nil, nan, undefined, unknown, tbd, tba,
  unassigned, not assigned, no team, no group, no groups`);

export const isTitle = anyOf(`roster, class, class list, list, course, people, members,
  participants, user, users, uid, account, accounts, address, netids, emails,
  addresses, logins, usernames, end, eof, thanks, regards, confidential`);

const TEAM =
  /^(?:project|lab|study|your|assigned|student|final)?(?:teams?|group)(?:name|number|no)?$/;

export const namesTeamId = anyOf('canvas_group_id, group id, team id, group code');

export const namesStudentId = anyOf(`id, SID, student id, student number, user id, SIS User ID,
  id number, OrgDefinedId, Matrikelnummer`);

const isTeamInTranslation = anyOf(`équipe, equipo, equipa, squadra, Gruppe, groupe, grupo, gruppo,
  groep, grupp, grupa, ryhmä, skupina, группа, команда, チーム, 团队, 팀`);

const HEADERS = {
  email: anyOf(`email, emails, email address, email addresses, email id, mail, student email,
    google account, E-Mail-Adresse, e-mailadres, e-mailadresse, e-postadress, e-postadresse,
    e-post, adresse de courriel, adresse e-mail, courriel, correo, correo electrónico,
    dirección de correo, dirección email, endereço de email, indirizzo email, adres e-mail,
    sähköpostiosoite, e-posta adresi, адрес электронной почты, メールアドレス, 电子邮件地址,
    電子郵件信箱, 邮箱, 이메일 주소`),
  login:
    anyOf(`SIS Login ID, login id, login, logins, login name, username, usernames, netid, uniqname,
    onyen, Anmeldename, Benutzername, nom d'utilisateur, nombre de usuario, nome de usuário,
    nome utente, gebruikersnaam, användarnamn, логин, ユーザ名, 用户名`),
  name: anyOf(`name, names, full name, student, student name, your name, first name, last name, first,
    last, surname, given name, family name, nickname, Vorname, Nachname, prénom, nom,
    nom de famille, nombre, apellido(s), nome, sobrenome, cognome, voornaam, achternaam, имя,
    фамилия, 姓, 名, 姓名, 氏名`),
  team: (header: string): boolean => TEAM.test(fold(header)) || isTeamInTranslation(header),
  /** Moodle's column, which holds all of a student's groups. */
  groups:
    anyOf(`groups, project groups, Gruppen, groupes, grupos, grups, gruppi, groepen, grupper, grupy,
    grupe, grupuri, grupės, grupas, grupid, rühmad, ryhmät, hópar, skupiny, skupine, csoportok,
    gruplar, taldeak, grwpiau, grúpaí, grupet, kumpulan, grup, kelompok, nhóm, các nhóm,
    mga grupo, vikundi, группы, групи, групе, топтар, ομάδες, קבוצות, مجموعات, المجموعات,
    گروه‌ها, समूह, กลุ่ม, グループ, 小组, 分组, 组, 群组, 群組, 分組, 그룹, 모둠`),
  role: anyOf(`role, roles, role name, course role, user role, enrollment type, enrolment type, Rolle,
    Rollen, rol, ruolo, papel, роль, 角色, ロール`),
  status:
    anyOf(`status, enrollment, enrolment, enrollment status, enrolment status, enrollment state,
    registration status, student status, statut, estado`),
  groupStatus: anyOf('group status'),
  available: anyOf('availability, available, active, enrolled, Verfügbarkeit, disponibilidad'),
  dropped: anyOf('dropped, withdrawn, suspended'),
  brightspace: anyOf('OrgDefinedId, End-of-Line Indicator'),
  other: anyOf('id, SID, student id, user id, SIS User ID, section, sections, timestamp'),
};

export type HeaderKind = keyof typeof HEADERS;

const KINDS = Object.keys(HEADERS) as HeaderKind[];

export function headerKind(header: string): HeaderKind | undefined {
  return header === '' ? undefined : KINDS.find((kind) => HEADERS[kind](header));
}

/** A word that means something on a roster, as a header, a title, a role or a status. */
export function isKeyword(text: string): boolean {
  return [headerKind, isTitle, isStudentRole, isStaffRole, isGone].some((is) => is(text));
}

export function namesIdentity(header: string): boolean {
  const kind = headerKind(header);
  return kind === 'email' || kind === 'login';
}

export function countKnownHeaders(cells: readonly string[]): number {
  return cells.filter((cell) => headerKind(cell) !== undefined).length;
}

/** A header such as "Advisor email", whose addresses may not be the students' own. */
export function namesSomeoneElse(header: string): boolean {
  return /parent|guardian|advis[eo]r|instructor|teacher|tutor|supervisor|mentor|partner|emergency/.test(
    fold(header),
  );
}

/** A header that mentions teams, and is not a grade column or a known export's own field. */
export function mentionsTeams(header: string): boolean {
  const folded = fold(header);
  return /team|group/.test(folded) && !/\d|score|points|grade|status/.test(folded);
}
